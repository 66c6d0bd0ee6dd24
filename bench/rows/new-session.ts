import { execFileSync } from 'node:child_process'
import { join } from 'node:path'
import which from 'which'
import type { Figure } from '../figure'
import { defineAgents } from '../sessions'
import { inTurn, timed } from '../timing'

const FILES = 8000

/** Four levels deep and about 4 kB a file, like a mid-sized application. */
function sourceTree(): Record<string, string> {
  return Object.fromEntries(
    Array.from({ length: FILES }, (_, n) => [
      `packages/p${n % 20}/src/m${n % 1000}/file-${n}.ts`,
      Array.from({ length: 100 }, (__, line) => `export const value${line} = ${n * line} // sample\n`).join(''),
    ]),
  )
}

export async function measure(sennit): Promise<Figure[]> {
  const program = which.sync('tmux', { nothrow: true })
  if (!program) throw new Error('The baseline needs tmux. Install it and run this again.')
  const tmux = (...args: string[]) =>
    execFileSync(program, ['-S', join(sennit.root, 'tmux.sock'), ...args], { env: sennit.env })
  const repo = sennit.repo('large', sourceTree())
  sennit.git(repo, 'repack', '-adq')
  defineAgents(sennit, { quiet: 'exec cat' })
  await sennit.cli('project', 'add', repo)

  const byHand = (round: number) => {
    const folder = join(sennit.root, `by-hand-${round}`)
    sennit.git(repo, 'worktree', 'add', '-q', '-b', `by-hand-${round}`, folder)
    tmux('new-session', '-d', '-c', folder, 'cat')
  }
  const withSennit = async (round: number) => {
    const { pid } = await sennit.json('new', `new-${round}`, '--repo', repo, '--agent', 'quiet', '--background')
    if (!pid) await sennit.reaches(`new-${round}`, (session) => session.pid)
  }
  tmux('new-session', '-d', 'cat')
  const [baseline, value] = await inTurn(7, [
    (round) => timed(() => byHand(round)),
    (round) => timed(() => withSennit(round)),
  ]).finally(() => tmux('kill-server'))
  return [
    {
      name: 'sennit new to a running program, 8,000 files, no spare worktree',
      value,
      unit: 'ms',
      baseline: { name: 'git worktree add + tmux new', value: baseline },
      target: { times: 0.8 },
    },
  ]
}
