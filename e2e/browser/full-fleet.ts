import { writeFiles } from '../../test/sandbox'

const LONG_NAME = 'move-the-billing-reports-to-the-new-warehouse-and-drop-the-old'
const source = (limit) => `export const LIMIT = ${limit}\n\nexport const allows = (count: number) => count < LIMIT\n`

/** Two projects with sessions in every state, a conflict, notes, a link, a scenario and something in the trash. */
export async function startFleet({ sennit, ui }) {
  const api = sennit.repo('api', { 'src/limits.ts': source(10) })
  const web = sennit.repo('web', { 'sennit.toml': 'setup = "npm ci"\n' })
  const states = {
    asking: 'blocked Should a failed upload keep the old picture?',
    limits: 'done',
    crashed: 'exit 3',
    [LONG_NAME]: 'working',
    old: 'idle',
  }
  for (const [index, [name, state]] of Object.entries(states).entries()) {
    const { worktreePath } = await ui.start(api, name, { prompt: 'Limit each key to a number of requests a minute' })
    if (index < 2) writeFiles(worktreePath, { 'src/limits.ts': source(index), [`docs/${name}.md`]: '# Limits\n' })
    await ui.tell(name, state)
  }
  await ui.start(web, 'profile')
  await sennit.call('session.delete', { sessions: ['old'] })
  await sennit.call('link.add', { session: 'limits', worktree: 'asking' })
  await sennit.call('notes.write', { worktree: 'limits', text: '# Plan\n\n- [x] Count\n- [ ] Tell [[asking]]\n' })
  await sennit.call('message.send', { to: 'asking', body: 'Rebase on main before you go on.' })
  await sennit.call('scenario.start', { source: 'assembly-line', goal: 'Bill by usage', repo: api })
}

/** Tasks in every status, a topic, a stored value, and a trigger of each kind with a run that failed. */
export async function fillProject({ sennit, ui, repo }) {
  await ui.start(repo, 'auth')
  await sennit.call('kb.init', { repo })
  const create = (title, more) => sennit.call('kb.create', { repo, type: 'task', title, ...more })
  const { slug } = await create('Rotate the signing keys', { priority: 'high', body: '- [ ] Find the **old** keys\n' })
  await create('Drop the old keys once every client has the new ones', { blockedBy: [slug], tags: ['security'] })
  for (const status of ['active', 'blocked', 'review', 'completed'])
    await create(`Refresh tokens: ${status}`, { status })
  await sennit.call('message.send', { to: 'auth', body: 'Rebase on main before you go on.' })
  await sennit.call('message.send', { topic: 'findings', body: 'The token is refreshed after it has expired.' })
  await sennit.call('store.put', { repo, key: 'research/tokens.md', value: '# Tokens\n\nThey last an hour.\n' })
  const action = { type: 'command', command: 'echo "2 of 14 tests failed"; false', repo }
  for (const definition of [
    { name: 'nightly', schedule: { cron: '0 3 * * 1-5' }, action },
    { name: 'test-on-change', watch: { repo, paths: ['**/*.ts'] }, action },
    { name: 'tell-me-when-a-session-is-done', event: { on: 'session:done' }, action },
  ]) {
    await sennit.call('trigger.save', { definition })
  }
  await sennit.call('trigger.run', { trigger: 'nightly' })
  await sennit.call('trigger.pause', { trigger: 'tell-me-when-a-session-is-done', paused: true })
}

/** A session whose one turn has written these files. */
export async function finished({ sennit, ui }, repo, name, files, reply = `Wrote ${name}.`) {
  const session = await ui.start(repo, name, { prompt: `Write ${name}` })
  await sennit.shows(name, 'is ready')
  await sennit.call('checkpoint.list', { session: name })
  writeFiles(session.worktreePath, files)
  await ui.tell(name, `done ${reply}`)
  await sennit.reaches(name, { status: 'done' })
  return session
}
