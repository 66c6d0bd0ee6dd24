import { until, writeFiles } from '../../test/sandbox'
import type { Figure } from '../figure'
import { defineAgents, startSessions } from '../sessions'
import { timed } from '../timing'

const FILES = 1000

export async function measure(sennit): Promise<Figure[]> {
  const repo = sennit.repo(
    'api',
    Object.fromEntries(
      Array.from({ length: FILES }, (_, n) => [`src/m${n % 50}/f${n}.ts`, `export const value = ${n}\n`]),
    ),
  )
  defineAgents(sennit, { busy: String.raw`printf '\033]7501;state=working\007'; exec cat` })
  const sessions = await startSessions(sennit, { agent: 'busy', count: 20, repo })
  const client = await sennit.connect()
  const worktrees = async () => (await client.call('state.get', {})).worktrees
  const edit = (index: number, file: number) =>
    writeFiles(sessions[index].worktreePath, { [`src/m${file % 50}/f${file}.ts`]: `edit of ${index}\n` })
  for (const index of sessions.keys()) edit(index, index)
  await until(async () => (await worktrees()).filter(({ changes }) => changes?.files).length === 20, {
    timeout: 120_000,
  })

  const delays: number[] = []
  for (let pair = 1; pair <= 10; pair++) {
    const shown = async () => (await worktrees()).filter(({ conflicts }) => conflicts.length > 0).length === pair * 2
    delays.push(await timed(() => (edit(pair * 2 - 1, pair * 2 - 2), until(shown))))
  }
  return [
    {
      name: 'a save to its conflict, 20 worktrees of 1,000 files, slowest of 10',
      value: Math.max(...delays),
      unit: 'ms',
      target: { atMost: 3000 },
    },
  ]
}
