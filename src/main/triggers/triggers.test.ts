import { existsSync, readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect } from 'vitest'
import { test } from '../../../test/fixtures'
import { addPuppet, tokenOf } from '../../../test/puppet'
import { has } from '../../../test/requirements'
import { until, writeFiles } from '../../../test/sandbox'
import { ended, runsOf, watching } from '../../../test/triggers'

const LISTENER = `#!/bin/bash
report() { printf '\\033]7501;state=%s:msg=%s\\007' "$1" "$(printf %s "$2" | base64)"; }
[ -n "$1" ] && { report working; report done "reply to $1"; } || report idle
while IFS= read -r line; do report working; echo "heard<$line>"; report done "reply again"; done`

test('saves run the tests once, a failure wakes the session with its tail, and no name becomes shell', async ({
  sennit,
}) => {
  const repo = sennit.repo('api', { '.gitignore': 'built/\n', 'src/a.ts': '' })
  const gate = join(sennit.root, 'gate')
  sennit.program('listener', LISTENER)
  sennit.config(`default_agent = "listener"\n[agents.listener]
[[trigger]]
name = "tests"
watch = { repo = "~/Code/api", paths = "*.ts", ignore = ["vendor"], debounce = "3s" }
[trigger.action]
type = "command"
command = """
until [ -e ${gate} ]; do sleep .05; done
printf '<%s>' "in {session_name}" 'of {trigger_name}' {changed_files} | tail -c 200
[ ! -e src/bad.ts ]"""
deliver = { inbox = "{session_name}", store = "tests/{session_name}.txt" }`)
  const { worktreePath } = await sennit.call('session.create', { name: 'a', repo })
  await watching(sennit, 1)
  writeFiles(worktreePath, Object.fromEntries(Array.from({ length: 1000 }, (_, n) => [`src/f${n}.ts`, 'x'])))
  await until(async () => (await runsOf(sennit, 'tests')).length)
  writeFiles(worktreePath, { 'built/out.ts': '', 'vendor/x.ts': '', 'notes.md': '', '-$(touch pwned); x.ts': '' })
  writeFileSync(gate, '')
  expect(await ended(sennit, 'tests', 2)).toMatchObject([
    { cause: '1,000 files changed', state: 'succeeded' },
    { output: '<in a><of tests><./-$(touch pwned); x.ts>' },
  ])
  expect(existsSync(join(worktreePath, 'pwned'))).toBe(false)
  await sennit.reaches('a', { status: 'idle', queuedMessages: 2 })

  writeFiles(worktreePath, { 'src/bad.ts': '' })
  expect(await sennit.shows('a', /heard<.*exited with code 1/)).toContain('<src/bad.ts>')
  expect(await sennit.cli('store', 'get', 'tests/a.txt', '--repo', repo)).toContain('exited with code 1')
  await sennit.cli('stop', 'a')
  await watching(sennit, 0)
})

test.runIf(has('bubblewrap'))(
  'the continuous reviewer is made once and then reused, and own output does not loop',
  async ({ sennit, repo }) => {
    sennit.program('listener', LISTENER)
    sennit.config(`default_agent = "listener"\n[agents.listener]
[[trigger]]
name = "review"
watch = { repo = "api", paths = ["**/*.go"], debounce = "100ms" }
action = { type = "session", ensure = true, prompt = "see {changed_files}", deliver = { inbox = "orchestrator" } }
[[trigger]]
name = "feeds-itself"
watch = { repo = "api", paths = ["*.log"], debounce = "100ms" }
action = { type = "command", command = "date +%N >> own.log" }`)
    const { id, worktreePath } = await sennit.call('session.create', { name: 'a', repo })
    await watching(sennit, 1)
    writeFiles(worktreePath, { 'one.go': '', 'own.log': '' })
    await ended(sennit, 'review', 1)
    await sennit.cli('stop', 'review-a')
    writeFiles(worktreePath, { 'two.go': '' })
    await ended(sennit, 'review', 2)
    await sennit.shows('review-a', 'see two.go')
    expect(await sennit.call('session.list')).toMatchObject([{ name: 'a' }, { name: 'review-a', mirrorOf: id }])
    const replies = async () => (await sennit.cli('msg', 'inbox')).match(/(?<=trigger review: ).*/g)
    await until(async () => (await replies())?.length > 1)
    expect(await replies()).toEqual(['reply to see one.go', 'reply again'])
    expect((await ended(sennit, 'feeds-itself', 4)).map(({ state }) => state)).toEqual([
      'succeeded',
      'succeeded',
      'succeeded',
      'skipped',
    ])
  },
)

/** A trigger that runs a command for the files whose extension is its name. */
const watch = (name, debounce, command) => `[[trigger]]
name = "${name}"
watch = { repo = "api", paths = "*.${name}", debounce = "${debounce}" }
action = { type = "command", command = "${command}" }\n`

/** Starts a session that exits once `~/exit` exists. Resolves to a function that saves a file and waits until that is seen. */
async function watchedSession(sennit, repo, triggers) {
  sennit.program('waiter', '#!/bin/bash\nuntil [ -e ~/exit ]; do sleep .05; done')
  sennit.config(`default_agent = "waiter"\n[agents.waiter]\n${triggers}[[trigger]]
name = "seen"
watch = { repo = "api", debounce = "0s" }
action = { type = "message", body = "seen", deliver = { topic = "t" } }`)
  const { worktreePath } = await sennit.call('session.create', { name: 'a', repo })
  await watching(sennit, 1)
  let saves = 0
  return (file) => (writeFiles(worktreePath, { [file]: '' }), ended(sennit, 'seen', ++saves))
}

test('saves during a long run make one more run, which a pause holds back', async ({ sennit, repo }) => {
  const gate = join(sennit.root, 'gate')
  const slow = watch('slow', '0s', `until rm ${gate} 2>/dev/null; do sleep .05; done; echo {changed_files}`)
  const save = await watchedSession(sennit, repo, slow)
  for (const name of 'abcde') await save(`${name}.slow`)
  writeFileSync(gate, '')
  await ended(sennit, 'slow', 1)
  await save('f.slow')
  await sennit.cli('trigger', 'pause', 'slow')
  writeFileSync(gate, '')
  expect((await ended(sennit, 'slow', 3)).map(({ output }) => output)).toEqual([
    'a.slow',
    'b.slow c.slow d.slow e.slow',
    'The trigger was paused.',
  ])
})

test('two commands that set each other off are stopped', async ({ sennit, repo }) => {
  const triggers = watch('ping', '0s', 'date +%N >> a.pong') + watch('pong', '0s', 'date +%N >> a.ping')
  const save = await watchedSession(sennit, repo, triggers)
  await save('a.ping')
  await until(async () =>
    (await sennit.call('trigger.list')).some(({ lastRun }) => /Each run changes/.test(lastRun?.output)),
  )
})

test('a save that is waiting out its debounce is not lost when the agent exits', async ({ sennit, repo }) => {
  const save = await watchedSession(sennit, repo, watch('late', '1h', 'echo {changed_files}'))
  await save('a.late')
  writeFiles(sennit.home, { exit: '' })
  expect(await ended(sennit, 'late', 1)).toMatchObject([{ state: 'succeeded', output: 'a.late' }])
})

test('a job longer than its interval does not overlap, and its timeout is reported', async ({ sennit }) => {
  sennit.config(`[[trigger]]
name = "slow"
schedule = { every = "1s" }
action = { type = "command", command = "echo begun; sleep 1000", timeout = "3s" }`)
  const [first, second] = await until(async () =>
    (await runsOf(sennit, 'slow'))[0].state === 'failed' ? runsOf(sennit, 'slow') : null,
  )
  expect([first.output, second.output]).toEqual([
    expect.stringMatching(/timed out after 3 s.\nbegun/),
    'The run before it has not ended.',
  ])
  expect(await until(() => sennit.cli('msg', 'inbox'))).toContain('timed out')
})

test('pauses, rate limits and event triggers hold across a restart', async ({ sennit, repo }) => {
  const order = addPuppet(
    sennit,
    `[[trigger]]
name = "hourly"
schedule = { every = "1h" }
action = { type = "command", command = "true" }
[[trigger]]
name = "finished"
event = { on = "session:done" }
action = { type = "message", body = "{session_name} is {status}", deliver = { topic = "news" } }
policy = { rate_limit = "1/1h" }
[[trigger]]
name = "tasks"
event = { on = "task:status", status = "completed" }
action = { type = "message", body = "{task}", deliver = { topic = "news" } }`,
  )
  await sennit.call('session.create', { name: 'a', repo })
  await sennit.cli('trigger', 'pause', 'hourly')
  await expect(
    sennit.call('trigger.run', { trigger: 'hourly' }, await tokenOf(sennit, order, 'a')),
  ).rejects.toMatchObject({ code: 'forbidden' })

  order('a', 'report working; report done')
  await ended(sennit, 'finished', 1)
  await sennit.cli('engine', 'restart')
  order('a', 'report working; sleep .3; report done')
  expect((await ended(sennit, 'finished', 2)).map(({ state }) => state)).toEqual(['succeeded', 'skipped'])
  await sennit.call('kb.init', { repo })
  const { slug } = await sennit.call('kb.create', { repo, type: 'task', title: 'T' })
  for (const status of ['active', 'completed']) await sennit.call('kb.update', { repo, slug, fields: { status } })
  await ended(sennit, 'tasks', 1)
  expect(await sennit.cli('msg', 'sub', '--topic', 'news')).toBe(
    `trigger finished: a is done\ntrigger tasks: ${slug}\n`,
  )
  expect(await sennit.json('trigger', 'status', 'hourly')).toMatchObject({ paused: true, nextRunAt: null })
})

const COMMENTED =
  '# mine\n[[trigger]]\nname = "a" # first\n[trigger.schedule]\n# when\nevery = "1h"\n[trigger.action]\ntype = "command"\ncommand = "true"\n\n# the window\n[ui]\ntheme = "dark"\n'

test('a trigger is saved with the comments kept, and a file that cannot be edited is left alone', async ({
  sennit,
  repo,
}) => {
  await sennit.call('project.add', { path: repo })
  sennit.config(COMMENTED)
  const definition = {
    name: 'a',
    watch: { repo: 'api' },
    action: { type: 'command', command: 'make "x"', deliver: { topic: 't' } },
  }
  await sennit.call('trigger.save', { definition: { ...definition, name: 'b' } })
  expect((await sennit.call('trigger.save', { definition, replace: 'a' })).definition).toEqual(definition)
  await expect(sennit.call('trigger.save', { definition })).rejects.toThrow(/Another trigger/)
  await sennit.call('trigger.remove', { trigger: 'a' })
  expect((await sennit.call('trigger.list')).map((each) => each.definition)).toEqual([{ ...definition, name: 'b' }])
  expect(readFileSync(sennit.paths.config, 'utf8').match(/#.*/g)).toEqual([
    '# mine',
    '# first',
    '# when',
    '# the window',
  ])

  const mixed = COMMENTED + COMMENTED.replaceAll('[trigger', '[Trigger').replace('"a"', '"b"').split('# the window')[0]
  sennit.config(mixed)
  await expect(sennit.call('trigger.remove', { trigger: 'a' })).rejects.toThrow(/cannot edit/)
  expect(readFileSync(sennit.paths.config, 'utf8')).toBe(mixed)
})

test('a mistake in a trigger names the file, the line and the nearest name', async ({ sennit }) => {
  for (const [before, after, expected] of [
    ['every =', 'evry =', /config.toml:6: .*Did you mean "every"/],
    ['"true"', '"echo {sesion_name}"', /config.toml:9: .*Did you mean "session_name"/],
    ['every = "1h"', 'cron = "61 * * * *"', /config.toml:6: .*cron/],
  ]) {
    sennit.config(COMMENTED.replace(before, after))
    expect((await sennit.run(['trigger', 'list'])).stderr).toMatch(expected)
  }
})

test('a change of status starts sessions only for the role, and never when one of those made it', async ({
  sennit,
  repo,
}) => {
  const order = addPuppet(
    sennit,
    `[[trigger]]
name = "triage"
event = { on = "task:status" }
action = { type = "session", prompt = "Look at {task}", repo = "api" }
policy = { overlap = "allow" }
[[trigger]]
name = "builders"
event = { on = "task:status", role = "builder" }
action = { type = "message", body = "{task}", deliver = { topic = "t" } }
[[trigger]]
name = "all"
event = { on = "task:status" }
action = { type = "message", body = "{task}", deliver = { topic = "t" } }`,
  )
  await sennit.call('kb.init', { repo })
  const { slug } = await sennit.call('kb.create', { repo, type: 'task', title: 'T' })
  await sennit.call('kb.update', { repo, slug, fields: { status: 'blocked' } })
  const { name } = await until(async () => (await sennit.call('session.list'))[0])
  order(name, `sennit kb set ${slug} status=backlog`)
  await ended(sennit, 'all', 2)
  expect.soft(await runsOf(sennit, 'triage')).toHaveLength(1)
  expect(await runsOf(sennit, 'builders')).toEqual([])
})

test("git's own ignore files count", async ({ sennit, repo }) => {
  sennit.env.XDG_CONFIG_HOME = join(sennit.home, 'settings')
  writeFiles(sennit.home, { 'settings/git/ignore': 'usual.*', 'my-ignores': 'chosen.*' })
  addPuppet(
    sennit,
    `[[trigger]]
name = "seen"
watch = { repo = "api", paths = "*.txt", debounce = "0s" }
action = { type = "message", body = "{changed_files}", deliver = { topic = "t" } }`,
  )
  const a = await sennit.call('session.create', { name: 'a', repo })
  await watching(sennit, 1)
  sennit.git(repo, 'config', 'core.excludesFile', '~/my-ignores')
  const b = await sennit.call('session.create', { name: 'b', repo })
  await watching(sennit, 2)
  sennit.git(repo, 'config', 'core.excludesFile', '')
  const c = await sennit.call('session.create', { name: 'c', repo })
  await watching(sennit, 3)
  writeFiles(a.worktreePath, { 'usual.txt': '', 'z.txt': '' })
  writeFiles(b.worktreePath, { 'chosen.txt': '', 'z.txt': '' })
  writeFiles(c.worktreePath, { 'usual.txt': '' })
  const outputs = (await ended(sennit, 'seen', 3)).map(({ output }) => output)
  expect(outputs.toSorted((x, y) => x.localeCompare(y))).toEqual(['usual.txt', 'z.txt', 'z.txt'])
})

test('a command that feeds itself is stopped while its agent works', async ({ sennit, repo }) => {
  const order = addPuppet(sennit, watch('log', '0s', 'date +%N >> own.log'))
  const a = await sennit.call('session.create', { name: 'a', repo })
  await watching(sennit, 1)
  order('a', 'report working')
  await sennit.reaches('a', { status: 'running' })
  writeFiles(a.worktreePath, { 'own.log': '' })
  await until(async () => /Each run changes own.log/.test((await runsOf(sennit, 'log')).at(-1).output))
})

const hourly = (name, command = 'true') => ({ name, schedule: { every: '1h' }, action: { type: 'command', command } })

test('a history follows its trigger through a rename and Undo, and no other trigger gets it', async ({ sennit }) => {
  const editFile = (from, to) => sennit.config(readFileSync(sennit.paths.config, 'utf8').replace(from, to))
  await sennit.call('trigger.save', { definition: hourly('a') })
  await sennit.call('trigger.run', { trigger: 'a' })
  await sennit.call('trigger.pause', { trigger: 'a', paused: true })
  for (const [replace, name] of [
    ['a', 'b'],
    ['b', 'c'],
  ]) {
    const renamed = await sennit.call('trigger.save', { definition: hourly(name, 'echo new'), replace })
    expect(renamed).toMatchObject({ paused: true, lastRun: { trigger: name } })
  }
  editFile('"c"', '"d"')
  expect(await ended(sennit, 'd', 1)).toMatchObject([{ trigger: 'd' }])

  await sennit.call('trigger.save', { definition: await sennit.call('trigger.remove', { trigger: 'd' }) })
  expect(await runsOf(sennit, 'd')).toHaveLength(1)
  await sennit.call('trigger.remove', { trigger: 'd' })
  for (const name of ['a', 'd'])
    expect(await sennit.call('trigger.save', { definition: hourly(name) })).toMatchObject({
      paused: false,
      lastRun: null,
    })
})

test('a project that does not exist is refused, unless the trigger already named it', async ({ sennit }) => {
  sennit.config('[[trigger]]\nname = "a"\nwatch = { repo = "gone" }\naction = { type = "command", command = "true" }')
  const definition = await sennit.call('trigger.remove', { trigger: 'a' })
  await sennit.call('trigger.save', { definition })
  await sennit.call('trigger.save', { definition: { ...definition, name: 'b' }, replace: 'a' })
  await expect(sennit.call('trigger.save', { definition: { ...definition, name: 'c' } })).rejects.toThrow(
    'Invalid definition.watch.repo: There is no project or folder called "gone".',
  )
})
