import { execFileSync } from 'node:child_process'
import { existsSync, readdirSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import which from 'which'
import { until } from '../../test/sandbox'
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

  const hasSpare = () =>
    existsSync(sennit.paths.spares) &&
    readdirSync(sennit.paths.spares).some((id) => existsSync(join(sennit.paths.spares, id, 'index')))
  let count = 0
  const byHand = () => {
    const name = `by-hand-${count++}`
    sennit.git(repo, 'worktree', 'add', '-q', '-b', name, join(sennit.root, name))
    tmux('new-session', '-d', '-c', join(sennit.root, name), 'cat')
  }
  const withSennit = async () => {
    const name = `new-${count++}`
    const { pid } = await sennit.json('new', name, '--repo', repo, '--agent', 'quiet', '--background')
    if (!pid) await sennit.reaches(name, (session) => session.pid)
  }
  async function compare(how: string, times: number, settle: () => Promise<unknown>): Promise<Figure> {
    const [baseline, value] = await inTurn(5, [() => settle().then(() => timed(byHand)), () => timed(withSennit)])
    return {
      name: `sennit new to a running program, 8,000 files, ${how}`,
      value,
      unit: 'ms',
      baseline: { name: 'git worktree add + tmux new', value: baseline },
      target: { times },
    }
  }
  tmux('new-session', '-d', 'cat')
  try {
    await withSennit()
    const withSpare = await compare('with a spare', 0.25, () => until(hasSpare))
    // A repository with this hook gets no spare.
    await until(hasSpare)
    writeFileSync(join(repo, '.git/hooks/post-checkout'), '#!/bin/sh\n', { mode: 0o755 })
    return [withSpare, await compare('no spare', 0.8, () => Promise.resolve())]
  } finally {
    tmux('kill-server')
  }
}
