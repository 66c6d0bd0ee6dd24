import { readFileSync, renameSync } from 'node:fs'
import { join } from 'node:path'
import { writeFiles } from '../../test/sandbox'
import { expect, test } from './window'

const source = (minutes) =>
  `// Sessions expire.\nexport function lifetime(user: User) {\n  return user.isAdmin ? ${minutes} : 'forever'\n}\n`
const long = (edit) =>
  Array.from({ length: 50_000 }, (_, line) => `const v${line} = ${edit && line % 100 === 0 ? -1 : line}\n`).join('')

test('a person reviews a turn, comments, commits and goes back', async ({ page, ui, sennit }) => {
  const repo = sennit.repo('api', { 'src/auth.ts': source(5), 'src/long.js': long(false), 'src/old.md': '# Guide\n' })
  const { worktreePath: path } = await ui.start(repo, 'auth', { prompt: 'Fix it' })
  await expect.poll(() => sennit.call('checkpoint.list', { session: 'auth' })).toHaveLength(1)
  writeFiles(path, { 'src/auth.ts': source(15), 'src/long.js': long(true), 'src/logo.bin': Buffer.from([0, 1]) })
  renameSync(join(path, 'src/old.md'), join(path, 'src/new.md'))
  await ui.tell('auth', 'done')
  await ui.open()
  await ui.openSession('auth')
  await ui.button('Changes 4').click()
  const changes = page.getByRole('region', { name: 'Changes' })
  const after = changes.getByRole('textbox', { name: 'The file after the change' })
  await expect(after).toContainText('? 15 :')
  // The counts stay the same, and the text still follows.
  writeFiles(path, { 'src/auth.ts': source(30) })
  await expect(after).toContainText('? 30 :')

  await changes.locator('.cm-lineNumbers').getByText('3', { exact: true }).click()
  await page.keyboard.type('Too long for an admin.')
  await ui.button('Timeline').click()
  await ui.expectAccessible()
  await changes.getByTitle('src/auth.ts (modified)').press('ArrowDown')
  await expect(changes.getByText('Binary file')).toBeVisible()
  await ui.button('Split').click()
  await changes.getByTitle('src/long.js').click()
  await expect(after).toContainText('const v100 = -1')
  expect(await after.locator('.cm-line').count()).toBeLessThan(500)
  await after.hover({ position: { x: 50, y: 50 } })
  await page.mouse.wheel(0, 30_000)
  await expect(after).not.toContainText('const v100 = -1')
  const reading = await after.locator('.cm-changedLine').nth(7).textContent()
  writeFiles(path, { 'src/long.js': `${long(true)}// The end.\n` })
  await expect(changes.getByTitle('src/long.js')).toContainText('+501')
  await expect(after).toContainText(reading)
  const topOf = async (side) => (await side.getByText(reading.replace('-1', '')).boundingBox())?.y
  const before = changes.getByRole('textbox', { name: 'The file before the change' })
  await expect.poll(async () => Math.round(Math.abs((await topOf(before)) - (await topOf(after))))).toBe(0)
  await after.press('Enter')
  await page.keyboard.type('Why negative?')
  await sennit.call('settings.set', { theme: 'dark' })
  await expect(page.locator('html')).toHaveAttribute('data-theme', 'dark')
  await ui.expectAccessible()

  await page.reload()
  await ui.button('Changes beside the terminal').click()
  await expect(ui.terminal).toContainText('is ready')
  await ui.button('Send 2 comments').click()
  await expect(page.getByRole('region', { name: 'Comments' })).toBeHidden()
  await ui.button('Side panel').click()
  await ui.button('Messages', page.getByRole('navigation', { name: 'Panel tabs' })).click()
  await expect(page.getByRole('complementary', { name: 'Side panel' })).toContainText(
    /src\/auth.ts:3\s+> +return.*\s+Too long for an admin.\s+src\/long.js:1[^]*Why negative/,
  )
  await ui.tell('auth', 'done')

  await changes.getByRole('textbox', { name: 'Commit message' }).fill('Shorten sessions')
  await ui.button('Commit').click()
  await expect(ui.button('Commit')).toBeHidden()
  expect(sennit.git(path, 'log', '-1', '--format=%s')).toBe('Shorten sessions')

  await ui.palette('Timeline of checkpoints')
  await page.getByRole('button', { name: /^2 End of a turn/ }).click()
  await expect(after).toContainText('? 15 :')
  await ui.button('All changes').click()
  await expect(after).toContainText('? 30 :')
  await page.getByRole('button', { name: /^2 End of a turn/ }).click()
  await ui.button('Go back to checkpoint 1').click()
  await expect(changes.getByText('No changes')).toBeVisible()
  await ui.button('Undo').click()
  await expect(after).toContainText('? 30 :')
  expect(readFileSync(join(path, 'src/auth.ts'), 'utf8')).toBe(source(30))
})

test('any one of 5,000 changed files is a filter away', async ({ page, ui, sennit, repo }) => {
  const { worktreePath } = await ui.start(repo, 'many')
  const files = Object.fromEntries(Array.from({ length: 5000 }, (_, n) => [`many/${n}.txt`, '']))
  writeFiles(worktreePath, { ...files, 'many/4999.txt': 'the last file\n' })
  await sennit.call('changes.get', { session: 'many' })
  await ui.open()
  await ui.openSession('many')
  await ui.palette('Changes: review')
  await expect(page.getByText('5,000 files')).toBeVisible()
  expect(await page.getByRole('navigation', { name: 'Changed files' }).locator('button').count()).toBeLessThan(500)
  await page.getByRole('searchbox', { name: 'Filter files' }).fill('4999')
  await expect(page.getByText('the last file')).toBeVisible()
})
