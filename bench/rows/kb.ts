import { execFileSync } from 'node:child_process'
import { join } from 'node:path'
import { Client } from '@modelcontextprotocol/sdk/client/index.js'
import { StreamableHTTPClientTransport } from '@modelcontextprotocol/sdk/client/streamableHttp.js'
import { projectRoot, writeFiles } from '../../test/sandbox'
import type { Figure } from '../figure'
import { inTurn, percentile, timed } from '../timing'

const WORDS = 'token cache retry socket queue schema login upload render parser index window branch commit'.split(' ')

/** In Backlog.md's format, which Sennit imports. */
function backlogOf(count: number): Record<string, string> {
  const task = (
    n: number,
  ) => `---\nid: TASK-${n}\ntitle: Fix the ${WORDS[n % 14]} ${WORDS[n % 13]} ${n}\nstatus: ${n % 4 ? 'To Do' : 'Done'}\npriority: ${['low', 'medium', 'high'][n % 3]}
dependencies: [${n % 5 === 0 ? `TASK-${n - 3}` : ''}]\n---\n\n## Description\n\n${Array.from({ length: 60 }, (_, word) => `${WORDS[(n * word) % 14]}${(n + word) % 97}`).join(' ')}\n`
  const tasks = Array.from({ length: count }, (_, index) => [
    `backlog/tasks/task-${index + 1} - Task.md`,
    task(index + 1),
  ])
  return { 'backlog/config.yml': 'project_name: "bench"\nremote_operations: false\n', ...Object.fromEntries(tasks) }
}

export async function measure(sennit): Promise<Figure[]> {
  const [small, large] = [sennit.repo('small'), sennit.repo('large')]
  for (const [repo, count] of [
    [small, 1000],
    [large, 10_000],
  ] as const) {
    writeFiles(repo, backlogOf(count))
    await sennit.cli('kb', 'import', repo, '--repo', repo)
  }
  const run = (program: string, cwd: string, args: string) => (round: number) =>
    timed(() =>
      execFileSync(program, args.replace('N', String(round + 1)).split(' '), { cwd, env: sennit.env, stdio: 'pipe' }),
    )
  const prefix = join(projectRoot, '.cache/backlog')
  execFileSync('npm', ['install', '--silent', '--prefix', prefix, 'backlog.md@1.52.0'])
  const backlog = join(prefix, 'node_modules/.bin/backlog')
  const figures: Figure[] = []
  for (const [ours, theirs] of [
    ['list', 'task list --plain'],
    ['search socket', 'search socket --plain'],
    ['set tasks/task-N priority=high', 'task edit N --priority high --plain'],
    ['ready', 'task list --plain'],
  ]) {
    const [value, baseline] = await inTurn(7, [run('sennit', small, `kb ${ours}`), run(backlog, small, theirs)])
    figures.push({
      name: `kb ${ours}, 1,000 tasks`,
      value,
      unit: 'ms',
      baseline: { name: `backlog ${theirs}`, value: baseline },
      target: { times: 0.2 },
    })
  }
  for (const command of ['ready', 'search socket']) {
    const [value, baseline] = await inTurn(9, [
      run('sennit', large, `kb ${command}`),
      run('sennit', small, `kb ${command}`),
    ])
    figures.push({
      name: `kb ${command}, 10,000 tasks`,
      value,
      unit: 'ms',
      baseline: { name: 'at 1,000', value: baseline },
      target: { times: 1.5 },
    })
  }

  const { origin, token } = await sennit.call('browser.access')
  const client = new Client({ name: 'bench', version: '1' })
  await client.connect(
    new StreamableHTTPClientTransport(new URL('/mcp', origin), {
      requestInit: { headers: { authorization: `Bearer ${token}` } },
    }),
  )
  for (const [name, input] of [
    ['kb_ready', {}],
    ['kb_search', { query: 'socket' }],
    ['kb_board', {}],
  ] as const) {
    const samples: number[] = []
    for (let round = 0; round < 200; round++)
      samples.push(await timed(() => client.callTool({ name, arguments: { repo: small, ...input } })))
    figures.push({
      name: `${name} over MCP, 1,000 tasks, p95`,
      value: percentile(samples, 95),
      unit: 'ms',
      target: { atMost: 10 },
    })
  }
  await client.close()
  return figures
}
