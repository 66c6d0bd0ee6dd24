import { checkRun, review, startGitHub } from '../../test/github/github'
import { png } from '../../test/png'
import { has } from '../../test/requirements'
import { writeFiles } from '../../test/sandbox'
import { fillProject, finished, startFleet } from './full-fleet'
import { inspect } from './inspection'
import { CONFIG, expect, test as base } from './window'

const test = base.extend({
  /** Goes somewhere by the palette or a function, and inspects it once it shows a text. A dialog is closed again. */
  visit: ({ page, ui }, use) =>
    use(async (name, way, text) => {
      const opener = await page.evaluateHandle(() => document.activeElement)
      await (typeof way === 'string' ? ui.palette(way) : way())
      const dialog = page.getByRole('dialog')
      await expect(page.locator('main, [role=dialog]').last()).toContainText(text)
      await inspect(page, ui, name)
      if (!(await dialog.isVisible())) return
      await page.keyboard.press('Escape')
      await expect(dialog).toBeHidden()
      await expect.poll(() => opener.evaluate((element) => element === document.activeElement), name).toBe(true)
    }),
})

test.slow()

test('every empty screen passes axe, fits and works by keyboard', async ({ ui, visit, sennit, repo }) => {
  await visit('empty first run', () => ui.open(), 'Not installed')
  await visit('empty add project', 'add a project', 'Code')
  await visit('empty tasks without a project', 'tasks', 'No projects yet')
  await sennit.call('project.add', { path: repo })
  await visit('empty knowledge base', 'tasks', 'has no knowledge base')
  await sennit.call('kb.init', { repo })
  await visit('empty tasks', 'tasks', 'No tasks yet')
  await visit('empty board', 'mission control', 'No sessions yet')
  await visit('empty fleet map', 'fleet map', 'The map shows')
  await visit('empty pull requests', 'pull requests', 'No pull requests')
  await visit('empty messages', 'messages', 'No messages')
  await visit('empty triggers', 'automations', 'No triggers yet')
  await visit('empty trash', 'trash', 'The trash is empty')
  await visit('worktree', 'main checkout', 'Your own checkout')
  await visit('settings', 'settings', 'Command line')
})

test('so do a full board and its dialogs', async ({ page, ui, visit, sennit }) => {
  await startFleet({ sennit, ui })
  await visit('board', () => ui.open(), 'Conflicts with limits')
  const onCard = (key) => () => page.keyboard.press(key)
  await ui.card('limits').focus()
  await visit('palette', () => ui.shortcut('K'), 'New session')
  await visit('new session', onCard('n'), 'Permissions')
  await visit('fork', onCard('f'), 'Copies its commits')
  await visit('reviewer', onCard('v'), 'can change nothing')
  await visit('rename', onCard('F2'), 'keep their names')
  await visit('link', onCard('w'), 'Link to limits')
  await visit('land', onCard('l'), 'Commit and land')
  await visit('approve', 'review set-up', 'npm ci')
  await visit('new worktree', 'new worktree', 'Set up and ready')
  await visit('usage', 'memory usage', 'The last 14 days')
  await visit('confirm', 'empty trash', 'cannot be undone')
})

test('so do a session and the other views of a fleet', async ({ page, ui, visit, sennit }) => {
  await startFleet({ sennit, ui })
  await ui.open()
  await visit('fleet map', 'fleet map', 'linked to')
  await visit('scenarios', 'scenarios', 'Start a team')
  await visit('trash', 'trash', 'on disk')
  await visit('session stopped', 'crashed', 'This is its last screen')
  await ui.palette('limits')
  await visit('session notes', 'notes', 'Count')
  await visit('session timeline', 'timeline', 'Before the first turn')
  await visit('session messages', 'message this session', 'You may read, but not edit')
  await ui.shortcut('B')
  await visit('conversation', 'conversation', 'Prompt')
  await visit('changes', () => ui.shortcut('G'), '# Limits')
  await page.keyboard.press('ArrowDown')
  await visit('changes with a comment', () => page.getByRole('textbox', { name: 'after' }).press('Enter'), 'Comments')
})

test('so do the review queue, rivals, the list and terminals side by side', async ({ page, ui, visit, sennit }) => {
  const repo = sennit.repo('api', { 'src/limits.ts': 'export const LIMIT = 10\n', 'logo.png': png(96, 60) })
  sennit.config(`${CONFIG}[[repos]]\npath = "${repo}"\ncheck = "seq 30; echo 2 of 14 tests failed; false"`)
  const files = { 'src/limits.ts': 'export const LIMIT = 60\n', 'logo.png': png(128, 200) }
  await finished(
    { sennit, ui },
    repo,
    'limits',
    files,
    'Each key now gets `60` requests a minute. Should staff be exempt?',
  )
  await sennit.run(['check', 'limits'])
  await ui.open()
  await visit('review queue', 'review queue', '2 of 14 tests failed')
  await ui.button('Check failed').focus()
  await visit('check', () => page.keyboard.press('Enter'), 'lands nothing')
  for (const { name, worktreePath } of await sennit.call('rivals.start', {
    repo,
    prompt: 'Cache the menu',
    attempts: 2,
  })) {
    writeFiles(worktreePath, { 'src/menu.ts': `export const menu = cached('${name}')\n` })
    await ui.tell(name, 'done The menu is cached for a minute.')
    await sennit.reaches(name, { status: 'done' })
  }
  await visit('board with results', 'mission control', 'of 2 rivals')
  await visit('compare', () => page.getByTitle('Compare them').first().press('Enter'), 'cached(')
  await visit('project settings', 'project settings', 'Branch prefix')
  await ui.shortcut('M')
  await ui.button('Compact list').press('Enter')
  await visit('list', () => page.getByLabel('Select all', { exact: true }).press(' '), '3 selected')
  await visit('side by side', () => ui.button('Side by side').press('Enter'), 'is ready')
})

test('so do tasks, messages and triggers', async ({ page, ui, visit, sennit, repo }) => {
  await fillProject({ sennit, ui, repo })
  await ui.open()
  const press = (name) => () => page.getByRole('main').getByRole('button', { name }).first().press('Enter')
  await visit('tasks', 'tasks', 'Rotate')
  await visit('new task', 'new task', 'Blocked by')
  await visit('dispatch', 'dispatch', 'Sessions at once')
  await visit('import', 'import documents', 'Folder')
  await visit('tasks ready', 'ready tasks', 'Start')
  await visit('tasks graph', 'dependency graph', 'Drop the old keys')
  await visit('documents', 'documents', 'Refresh tokens')
  await visit('document', press('Rotate'), 'Find the')
  await visit('document history', press('History'), 'Restore this version')
  await visit('messages', 'messages', '2 of 14 tests failed')
  await visit('store', press('Store'), 'They last an hour')
  await visit('triggers', 'automations', '2 of 14 tests failed')
  await visit('trigger picker', 'edit a trigger', 'Run now')
  await visit('scenario file', 'from a file', 'for members that name none')
  await visit('trigger form', 'new trigger', 'Rate limit')
})

test('so do pull requests', async ({ page, ui, visit, sennit, repo }) => {
  test.skip(!has('gh'), 'It needs gh, cut off the network.')
  const github = await startGitHub(sennit, repo)
  github.logIn()
  const { worktreePath } = await ui.start(repo, 'auth', { prompt: 'Refresh tokens' })
  sennit.git(worktreePath, 'commit', '--allow-empty', '-m', 'Begin')
  writeFiles(worktreePath, { 'auth.ts': 'export {}\n' })
  await ui.open()
  await ui.card('auth').focus()
  await visit('pull request form', () => page.keyboard.press('p'), 'Uncommitted edits will be left out')
  await sennit.call('pr.publish', { session: 'auth', commit: 'Refresh tokens' })
  Object.assign(github.pullRequests[0], {
    outcome: 'FAILURE',
    checks: [checkRun('lint', 'SUCCESS'), checkRun('unit tests', 'FAILURE'), checkRun('build', null)],
    reviewed: [review('reviewer', 'CHANGES_REQUESTED', 'Handle a clock that is behind.')],
  })
  await visit('pull requests', 'pull requests', 'unit tests')
  await visit('pull request', 'pull request auth', 'Pull request for auth')
})
