import { rmSync } from 'node:fs'
import { writeFiles } from '../../test/sandbox'
import { expect, test } from './window'

test('a task goes from an empty project to a session, while others edit', async ({ page, ui, sennit, repo }) => {
  const show = (slug) => sennit.call('kb.show', { repo, slug })
  await ui.start(repo, 'other')
  await ui.open()
  await ui.button('Tasks', ui.sidebar).click()
  await ui.button('Create a knowledge base').click()
  await ui.button('Write a task').click()
  await page.getByLabel('Title').fill('Rotate keys')
  await page.keyboard.press('Enter')
  const editor = page.getByRole('textbox', { name: 'Document' })
  await expect(editor).toBeFocused()
  await page.keyboard.press('ControlOrMeta+End')
  await page.keyboard.type('\nMind the <b>keyring</b>')
  const slug = await page.getByLabel('Slug').inputValue()
  await expect.poll(async () => (await show(slug)).body).toContain('Mind the <b>keyring</b>')
  // Quick edits by one author become one version, unless the first is already in the history.
  await expect.poll(() => sennit.call('kb.log', { repo, slug })).not.toEqual([])
  await sennit.call('kb.update', { repo, slug, progress: 'Found the old keys' })
  await expect(editor).toContainText('Found the old keys')
  const later = await sennit.call('kb.create', {
    repo,
    type: 'task',
    title: 'Drop old keys',
    blockedBy: [slug],
    body: `See [[${slug}]]`,
  })
  await expect(page.getByRole('region', { name: 'Backlinks' })).toContainText(later.slug)
  await page.getByLabel('Blocked by').fill(later.slug.replace('tasks/', ''))
  await page.keyboard.press('Enter')
  await expect(page.getByRole('alert')).toContainText(later.slug)
  await ui.expectAccessible()
  await ui.button('Dismiss').click()
  await ui.button('History').click()
  await page.getByRole('combobox', { name: 'Version' }).selectOption({ index: 1 })
  await expect(page.getByRole('textbox', { name: 'Earlier version' })).not.toContainText('Found the old keys')

  await ui.button('Back to tasks').click()
  await expect(ui.sidebar).toContainText('1 ready')
  await ui.card('Drop old keys', 'Backlog').dragTo(ui.column('Blocked'))
  await ui.button('Drop old keys', ui.column('Blocked')).press('Shift+ArrowLeft')
  await expect(ui.button('Drop old keys', ui.column('Active'))).toBeFocused()
  await page.keyboard.press('Delete')
  await expect(ui.card('Drop old keys')).toBeHidden()
  await ui.button('Undo').click()
  await expect(ui.card('Drop old keys', 'Active')).toBeVisible()
  const { path } = await sennit.call('kb.status', { repo })
  writeFiles(path, { 'tasks/broken.md': '---\ntitle: [\n---\n' })
  await expect(page.getByRole('alert')).toContainText('broken.md')
  await expect(ui.card('Rotate keys', 'Backlog')).toBeVisible()
  await ui.expectAccessible()

  await ui.button('Graph').click()
  await expect(page.getByLabel(`${slug} blocks ${later.slug}`)).toBeAttached()
  await page.getByRole('searchbox').fill('keyring')
  await expect(ui.column('Search results').getByRole('article')).toHaveText([/Rotate keys/])
  await ui.button('Ready').click()
  await expect(ui.column('Ready queue').getByRole('article')).toHaveText([/Rotate keys.*unblocks [1-9].*Score/])
  await ui.expectAccessible()
  await ui.button('Start a session').click()
  await page.getByLabel('Name').fill('keys')
  await ui.button('Start session').click()
  await ui.button('Board').click()
  await ui
    .card('Rotate keys', 'Active')
    .getByRole('button', { name: / keys$/ })
    .last()
    .click()
  await ui.button('Task').click()
  await expect(editor).toContainText('keyring')
  await sennit.call('notes.write', { worktree: 'keys', text: `Next: [[${later.slug}]]` })
  await ui.button('Notes').click()
  await page.locator('[data-wikilink]').first().click()
  await expect(page.getByLabel('Title')).toHaveValue('Drop old keys')
  await ui.shortcut('M')
  await ui.card('keys').getByTitle('Open the task').click()
  await expect(page.getByLabel('Title')).toHaveValue('Rotate keys')

  await sennit.call('kb.create', { repo, type: 'task', title: 'Audit' })
  await ui.palette('Dispatch ready tasks')
  await page.getByLabel('Sessions at once').fill('1')
  await ui.button('Start dispatch').click()
  await expect(page.getByText('1 working')).toBeVisible()
  await ui.button('Stop dispatch').click()
  await expect(page.getByText('Dispatch stopped')).toBeVisible()

  const remote = `${sennit.root}/shared.git`
  sennit.git(sennit.root, 'init', '--bare', remote)
  writeFiles(sennit.root, { 'old/design.md': '# Old design\n' })
  for (const [verb, typed, outcome] of [
    ['Import', `${sennit.root}/old`, 'Imported 1 document.'],
    ['Push', remote, 'Pushed to'],
    ['Pull', '', 'Pulled 0 documents.'],
  ]) {
    await ui.button('Import, push or pull').click()
    await page.getByRole('menuitem', { name: `${verb} documents` }).click()
    await page.getByRole('dialog').getByRole('textbox').fill(typed)
    await ui.button(verb).click()
    await expect(page.getByText(outcome)).toBeVisible()
  }

  rmSync(path, { recursive: true })
  await ui.button('Restore it').click()
  await expect(ui.card('Old design', 'Documents')).toBeVisible()
})

test('typing goes on through a rename, and a deleted document is found again', async ({ page, ui, sennit, repo }) => {
  const kb = (name, input) => sennit.call(`kb.${name}`, { repo, ...input })
  await kb('init')
  const { slug } = await kb('create', { type: 'task', title: 'Rotate keys' })
  await ui.open()
  await ui.button('Tasks 1 ready', ui.sidebar).click()
  await ui.button('Rotate keys', ui.column('Backlog')).click()
  await page.getByRole('textbox', { name: 'Document' }).click()
  await page.keyboard.type('Before')
  await kb('move', { slug, to: 'tasks/keys' })
  await expect(page.getByLabel('Slug')).toHaveValue('tasks/keys')
  await kb('create', { type: 'task', title: 'Namesake', slug })
  await page.keyboard.type(' and after')
  await expect.poll(async () => (await kb('show', { slug: 'tasks/keys' })).body).toBe('Before and after')

  await ui.button('Delete').click()
  await expect(ui.card('Namesake')).toBeVisible()
  await kb('create', { type: 'task', title: 'Newer', slug: 'tasks/keys' })
  await page.reload()
  await ui.button('Deleted').click()
  await expect(ui.card('Rotate keys', 'Deleted documents')).toBeVisible()
  await ui.expectAccessible()
  await ui.button('Restore').click()
  await expect(page.getByText('Restored as tasks/keys-restored')).toBeVisible()
  expect(await kb('show', { slug: 'tasks/keys' })).toMatchObject({ title: 'Newer' })

  await ui.button('New').click()
  await page.getByLabel('Blocked by').fill('tasks/keys')
  await page.keyboard.press('Escape')
  await ui.button('New').click()
  await expect(page.getByLabel('Blocked by')).toHaveValue('tasks/keys')
})

test("a link to a task opens the task, though a session has the task's name", async ({ page, ui, sennit, repo }) => {
  await sennit.call('kb.create', { repo, type: 'task', title: 'Rotate keys' })
  await ui.start(repo, 'api-1')
  await sennit.call('notes.write', { worktree: 'api-1', text: 'See [[api-1]]' })
  await ui.open()
  await ui.openSession('api-1')
  await page.locator('[data-wikilink]').first().click()
  await expect(page.getByLabel('Title')).toHaveValue('Rotate keys')
})

/** Runs in the page. The lines that pass through a box, other than at their two ends. */
function linesThroughBoxes() {
  const boxes = [...document.querySelectorAll('.react-flow__node')].map((box) => box.getBoundingClientRect())
  const isInBox = ({ x, y }) => boxes.some((box) => x > box.left && x < box.right && y > box.top && y < box.bottom)
  return [...document.querySelectorAll('.react-flow__edge')].flatMap((line) => {
    const path = line.querySelector('path')
    const points = Array.from({ length: path.getTotalLength() - 20 }, (_, at) => path.getPointAtLength(at + 10))
    return points.some((point) => isInBox(point.matrixTransform(path.getScreenCTM()))) ? line.ariaLabel : []
  })
}

test('the lines of the task graph go around the boxes in their way', async ({ page, ui, sennit, repo }) => {
  const task = async (title, ...blockedBy) =>
    (await sennit.call('kb.create', { repo, type: 'task', title, blockedBy })).slug
  const schema = await task('Schema')
  const api = await task('API', schema)
  const docs = await task('Docs', schema)
  const release = await task('Release', await task('Form', api), schema, api, docs)
  await sennit.call('kb.update', { repo, slug: api, fields: { parent: release } })
  await ui.open()
  await ui.sidebar.getByRole('button', { name: /^Tasks/ }).click()
  await ui.button('Graph').click()
  await expect(page.locator('.react-flow__edge')).toHaveCount(8)
  expect(await page.evaluate(linesThroughBoxes)).toEqual([])
})
