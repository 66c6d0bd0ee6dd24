import { existsSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { startGitHub } from '../../test/github/github'
import { png } from '../../test/png'
import { has } from '../../test/requirements'
import { writeFiles } from '../../test/sandbox'
import { finished } from './full-fleet'
import { CONFIG, expect, test } from './window'

const heading = (page) => page.getByRole('heading', { level: 1 })
const sentTo = async (sennit, name) =>
  (await sennit.call('message.list', {})).filter(({ to }) => to === name).map(({ body }) => body)

/** Presses a key that decides, which counts only once the session has been on screen for a moment. */
async function decide(page, name, key) {
  await expect(heading(page)).toHaveText(name)
  await expect(page.getByRole('toolbar', { name: 'Decide' })).not.toHaveAttribute('data-too-new')
  await page.keyboard.press(key)
}

test('one key each lands, comments, skips and discards, and a second press reaches no other session', async ({
  page,
  ui,
  sennit,
  repo,
}) => {
  sennit.config(`${CONFIG}[[repos]]\npath = "${repo}"\ncheck = "cat *.txt; test ! -e red.txt"`)
  for (const name of ['red', 'talk', 'later', 'junk', 'green'])
    await finished({ sennit, ui }, repo, name, { [`${name}.txt`]: `work of ${name}\n` })
  await sennit.run(['check', 'red', 'green'])
  await ui.open()
  await expect(ui.sidebar).toContainText('5 unread')
  await expect(ui.card('green')).toContainText('Check passed')
  await page.keyboard.press('q')
  await expect(ui.column('Changes')).toContainText('work of green')
  await expect(ui.column('Asked')).toContainText('Write green')
  await expect(ui.column('Reply')).toContainText('Wrote green.')

  await decide(page, 'green', 'l')
  await page.keyboard.press('l')
  await decide(page, 'talk', 'c')
  await page.keyboard.type('Also lint, x and all')
  await page.keyboard.press('Enter')
  await decide(page, 'later', 's')
  await decide(page, 'junk', 'x')
  await expect(heading(page)).toHaveText('red')
  await expect(ui.column('Check')).toContainText('work of red')
  await page.keyboard.press('ArrowRight')
  await expect(page.getByRole('main')).toContainText('2 sessions left')
  await ui.button('Go through them again').click()
  await expect(heading(page)).toHaveText('later')

  await sennit.reaches('green', ({ landing }) => landing?.state === 'landed')
  expect(sennit.git(repo, 'ls-files')).toBe('README.md\ngreen.txt')
  expect(await sentTo(sennit, 'talk')).toEqual(['Also lint, x and all'])
  await expect.poll(async () => (await sennit.call('trash.list')).map(({ name }) => name)).toEqual(['junk'])
  await expect(ui.sidebar).not.toContainText('unread')
})

test('one key publishes', async ({ page, ui, sennit, repo }) => {
  test.skip(!has('gh'), 'It needs gh, cut off the network.')
  const github = await startGitHub(sennit, repo)
  github.logIn()
  await finished({ sennit, ui }, repo, 'auth', { 'auth.ts': 'export {}\n' })
  await ui.open()
  await page.keyboard.press('q')
  await decide(page, 'auth', 'p')
  await expect(ui.column('Notices')).toContainText('auth: Published as #')
  await expect(page.getByRole('main')).toContainText('Nothing to review')
  expect(github.pullRequests).toHaveLength(1)
})

test('a Done card is unread until opened, gets its Land button, and takes a reply to its question', async ({
  page,
  ui,
  sennit,
  repo,
}) => {
  await ui.open()
  await finished({ sennit, ui }, repo, 'auth', { 'a.ts': '1' }, `${'A long story. '.repeat(40)}Shall I push it?`)
  const card = ui.card('auth')
  await expect(card).toContainText('Shall I push it?')
  await expect(ui.button('Land', card)).toBeVisible()
  await expect(card.getByTitle('Unread')).toBeVisible()
  await ui.openSession('auth')
  await ui.shortcut('M')
  await expect(card.getByTitle('Unread')).toBeHidden()
  await card.getByLabel('Reply to auth').fill('Yes')
  await page.keyboard.press('Enter')
  await expect.poll(() => sentTo(sennit, 'auth')).toEqual(['Yes'])
})

test('Changes marks files as viewed, discards with Undo, commits some, and shows images and Latin-1', async ({
  page,
  ui,
  sennit,
}) => {
  const lines = (first, last) => `${first}\n${'same\n'.repeat(12)}${last}\n`
  const latin = (text) => Buffer.from(text, 'latin1')
  const repo = sennit.repo('api', { 'a.txt': lines('top', 'end'), 'b.png': png(8), 'c.txt': latin('caf\xe9\n') })
  const files = { 'a.txt': lines('TOP', 'END'), 'b.png': png(16), 'c.txt': latin('caf\xe8\n') }
  const { worktreePath: path } = await finished({ sennit, ui }, repo, 'auth', files)
  const read = (file) => readFileSync(join(path, file), 'utf8')
  const changes = ui.column('Changes')
  await ui.open()
  await ui.card('auth').press('g')
  await changes.getByTitle('Discard this hunk').last().click()
  await expect.poll(() => read('a.txt')).toBe(lines('TOP', 'end'))
  await ui.button('Undo').click()
  await expect(changes.getByTitle('Discard this hunk')).toHaveCount(2)
  await changes.getByTitle('a.txt (modified)').press('v')
  await expect(changes).toContainText(/Before · 8 × 8.*After · 16 × 16/)
  await page.keyboard.press('v')
  await expect(changes).toContainText(/2 viewed.*café.*cafè/)

  await ui.tell('auth', 'working')
  await sennit.reaches('auth', { status: 'running' })
  await sennit.call('checkpoint.list', { session: 'auth' })
  writeFiles(path, { 'a.txt': lines('TOP', 'LAST'), 'd.txt': 'new' })
  await ui.tell('auth', 'done Again')
  await expect(changes).toContainText('4 files against main, 1 viewed')
  await ui.button('Since last look').click()
  await expect(changes).toContainText('2 files since your last look')
  await ui.button('All changes').click()
  await changes.getByTitle('d.txt (added)').click()
  await ui.button('Discard the changes to this file').click()
  await expect.poll(() => existsSync(join(path, 'd.txt'))).toBe(false)

  await ui.button('Choose files').click()
  await page.getByRole('checkbox', { name: 'b.png' }).check()
  await ui.button('Commit 1 file').click()
  await expect(ui.column('Notices')).toContainText('Committed')
  expect(sennit.git(path, 'status', '--porcelain')).toBe(' M a.txt\n M c.txt')
})

test('a comment on a removed line, or in an old checkpoint, names the line of the file as it is', async ({
  page,
  ui,
  sennit,
}) => {
  const repo = sennit.repo('api', { 'a.txt': 'one\ntwo\nfirst gone\nsecond gone\nthree\n' })
  const { worktreePath: path } = await finished({ sennit, ui }, repo, 'auth', { 'a.txt': 'one\ntwo\nthree\nadded\n' })
  const [{ number }] = await sennit.call('checkpoint.list', { session: 'auth' })
  writeFiles(path, { 'a.txt': `${'later\n'.repeat(10)}one\ntwo\nthree\nadded\n` })
  await ui.open()
  await ui.openSession('auth')
  await ui.palette('timeline')
  await page.getByRole('list', { name: 'Checkpoints' }).getByRole('button').first().click()
  await expect(ui.column('Changes')).toContainText(`in checkpoint ${number}`)
  for (const code of ['second gone', 'added']) {
    const [line, numbers] = await Promise.all([
      page.locator('.cm-content').getByText(code).boundingBox(),
      page.locator('.cm-lineNumbers').boundingBox(),
    ])
    await page.mouse.click(numbers.x + 20, line.y + 5)
    await page.keyboard.type('Why?')
  }
  await ui.button('Send 2 comments').click()
  await expect
    .poll(() => sentTo(sennit, 'auth'))
    .toEqual([
      expect.stringContaining(
        'a.txt:13 (code that you removed, from this place)\n> second gone\nWhy?\n\na.txt:14\n> added\nWhy?',
      ),
    ])
})

test('far down a long diff, a comment and a discard still name the right lines', async ({ page, ui, sennit }) => {
  const source = (edit) => Array.from({ length: 3000 }, (_, n) => (n % 2 ? edit(n + 1) : `same ${n + 1}\n`)).join('')
  const repo = sennit.repo('api', { 'a.txt': source((n) => `old ${n}\n`) })
  const edited = source((n) => `new ${n}\n`)
  const { worktreePath } = await finished({ sennit, ui }, repo, 'auth', { 'a.txt': edited })
  await ui.open()
  await ui.card('auth').press('g')
  const number = page.locator('.cm-lineNumbers').getByText('3000', { exact: true })
  await expect(async () => {
    await page.locator('[data-diff]').evaluate((diff) => diff.scrollTo({ top: diff.scrollHeight }))
    await expect(number).toBeInViewport({ timeout: 500 })
  }).toPass()
  await number.click()
  await expect(ui.column('Comments')).toContainText('a.txt:3000new 3000')
  await page.getByTitle('Discard this hunk').last().click()
  await expect
    .poll(() => readFileSync(join(worktreePath, 'a.txt'), 'utf8'))
    .toBe(edited.replace('new 3000', 'old 3000'))
  await expect(page.locator('.cm-content').getByText('new 2998')).toBeInViewport()
})

test('the list groups sessions, acts on those selected, and opens terminals side by side', async ({
  page,
  ui,
  sennit,
  repo,
}) => {
  const epic = await sennit.call('kb.create', { repo, type: 'epic', title: 'Billing' })
  const task = await sennit.call('kb.create', { repo, type: 'task', title: 'Invoices', parent: epic.slug })
  await ui.start(repo, 'a', { task: task.slug })
  for (const name of ['b', 'c']) await ui.start(repo, name, { prompt: 'Go' })
  await ui.start(sennit.repo('web'), 'd')
  await ui.open()
  await ui.button('Compact list').click()
  const groups = page.getByRole('main').getByRole('heading', { level: 2 })
  await expect(groups).toHaveText(['api3', 'web1'])
  await ui.button('By epic').click()
  await expect(groups).toHaveText(['Billing1', 'No epic3'])
  await ui.card('a').press(' ')
  await page.keyboard.press('Shift+ArrowDown')
  await ui.button('Side by side').click()
  await page.getByLabel('Add a session').selectOption('d')
  for (const name of ['a', 'b', 'd'])
    await expect(ui.column(`Terminal of ${name}`)).toContainText(`puppet ${name} is ready`)
  await ui.column('Terminal of b').click()
  await page.keyboard.type('done Typed here\n')
  await sennit.reaches('b', { status: 'done', unread: false })

  await ui.shortcut('M')
  await page.getByLabel('Select all of No epic').check()
  await page.keyboard.press('Delete')
  await expect(page.getByRole('article')).toHaveCount(1)
})

test('rivals are started, kept out of Land all, compared and picked', async ({ page, ui, sennit, repo }) => {
  await sennit.call('project.add', { path: repo })
  await ui.open()
  await page.keyboard.press('n')
  await page.getByLabel('Prompt').fill('Build menu')
  await page.getByLabel('Attempts').selectOption('2')
  await page.getByRole('button', { name: 'Start 2 rivals' }).click()
  await expect(page.getByRole('article')).toHaveCount(2)
  for (const { name, worktreePath } of await sennit.call('session.list')) {
    writeFiles(worktreePath, { 'menu.ts': `by ${name}\n` })
    await ui.tell(name, `done I am ${name}`)
    await expect(ui.button('Land', ui.card(name))).toBeVisible()
  }
  await expect(ui.button('Land all')).toBeHidden()
  await ui.card('build-menu-1').getByTitle('Compare them').click()
  for (const name of ['build-menu-1', 'build-menu-2'])
    await expect(ui.column(name)).toContainText(new RegExp(`I am ${name}.*by ${name}`))
  await ui.button('Ask a judge').click()
  await expect(ui.column('Verdict')).toBeVisible()
  await ui.tell('build-menu-judge', 'done The second')
  await expect(ui.column('Verdict')).toContainText('The second')
  await ui.button('Pick', ui.column('build-menu-2')).click()
  await expect(ui.column('Notices')).toContainText('Moved 2 sessions to the trash')
  await expect(heading(page)).toHaveText('build-menu-2')
})

const paste = (locator, name) =>
  locator.evaluate(
    (element, [file, bytes]) => {
      const clipboardData = new DataTransfer()
      clipboardData.items.add(new File([new Uint8Array(bytes)], file))
      element.dispatchEvent(new ClipboardEvent('paste', { clipboardData, bubbles: true, cancelable: true }))
    },
    [name, [...png(4)]],
  )

test('New session takes pasted images, completes paths and starts in a folder, and a terminal takes an image', async ({
  page,
  ui,
  sennit,
}) => {
  await sennit.call('project.add', {
    path: sennit.repo('api', { 'web/package.json': '{}', 'web/src/menu.ts': '', 'web/src/men.md': '' }),
  })
  await ui.open()
  await page.keyboard.press('n')
  await page.getByLabel('Start in folder').fill('web')
  const prompt = page.getByLabel('Prompt')
  await paste(prompt, 'shot.png')
  await prompt.pressSequentially('Fix @men')
  await expect(page.getByRole('listbox', { name: 'Files' }).getByRole('option')).toHaveText([
    'src/men.md',
    'src/menu.ts',
  ])
  await ui.expectAccessible()
  for (const key of ['ArrowDown', 'Enter']) await page.keyboard.press(key)
  await expect(prompt).toHaveValue('Fix @src/menu.ts ')
  await page.keyboard.press('Enter')
  await ui.card('fix-src-menu-ts').click()
  const [{ id, dir }] = await sennit.call('session.list')
  const saved = (name) => join(sennit.paths.sessions, id, 'attachments', name)
  expect([dir, readFileSync(saved('shot.png'))]).toEqual(['web', png(4)])
  await expect(ui.terminal).toContainText('is ready')
  await paste(ui.column('Terminal').locator('textarea'), 'image.png')
  await expect(ui.terminal).toContainText("attachments/image.png'")
  expect(readFileSync(saved('image.png'))).toEqual(png(4))
})

test('adding a project proposes its commands, which can be edited and run again', async ({ page, ui, sennit }) => {
  const repo = sennit.repo('api', { 'package-lock.json': '', '.gitignore': '.env\n' })
  writeFiles(repo, { '.env': 'A=1' })
  await ui.open()
  await ui.button('Add a project').click()
  await page.getByLabel('Path of a git repository').fill(repo)
  await page.keyboard.press('Enter')
  await expect(page.getByLabel(/^Set up/)).toHaveValue('npm ci')
  await page.getByLabel(/^Set up/).fill('cat .env >> seen')
  await page.getByRole('button', { name: 'Accept' }).click()
  await expect(page.getByRole('dialog')).toBeHidden()
  const { worktreePath } = await ui.start(repo, 'auth')
  await sennit.shows('auth', 'is ready')
  await ui.openSession('auth')
  await ui.palette('run set-up again')
  await expect.poll(() => readFileSync(join(worktreePath, 'seen'), 'utf8')).toBe('A=1A=1')

  await ui.palette('project settings')
  await page.getByLabel(/^Set up/).fill('')
  await page.getByLabel('Branch prefix').fill('no spaces')
  await page.keyboard.press('Enter')
  await expect(page.getByRole('alert')).toContainText('Branch prefix: Use letters')
  await page.getByLabel('Branch prefix').fill('me/')
  await page.keyboard.press('Enter')
  await expect
    .poll(async () => (await sennit.call('project.settings', { repo })).settings)
    .toEqual({ copy: ['/.env'], branch_prefix: 'me/' })
})

test('the board keeps the focus after a delete, and its filter guides New session and hides nobody who needs you', async ({
  page,
  ui,
  sennit,
  repo,
}) => {
  const web = sennit.repo('web')
  for (const name of ['a', 'b']) await ui.start(repo, name, { prompt: 'Go' })
  await ui.start(web, 'asks')
  await ui.tell('asks', 'blocked Which one?')
  await ui.open()
  await page.getByLabel('Filter by project').selectOption('api')
  await ui.card('a').press('Delete')
  await expect(ui.card('b')).toBeFocused()
  await page.keyboard.press('n')
  await expect(page.getByRole('dialog').getByLabel('Project').locator(':checked')).toHaveText('api')
  await page.keyboard.press('Escape')
  await ui.shortcut('J')
  await expect(ui.card('asks')).toBeFocused()
})
