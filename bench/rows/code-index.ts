import { appendFileSync, readdirSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { projectRoot } from '../../test/sandbox'
import type { Figure } from '../figure'
import { inTurn, timed } from '../timing'

const FILES = 5000

/** Copies of Sennit's own source, each made different so that none is shared. */
function sources(): [string, string][] {
  const own = readdirSync(join(projectRoot, 'src'), { recursive: true, encoding: 'utf8' }).filter((path) =>
    /\.tsx?$/.test(path),
  )
  return Array.from({ length: FILES }, (_, index) => {
    const path = own[index % own.length]
    return [
      `copy-${Math.floor(index / own.length)}/${path}`,
      `${readFileSync(join(projectRoot, 'src', path), 'utf8')}// ${index}\n`,
    ]
  })
}

export async function measure(sennit): Promise<Figure[]> {
  const repo = sennit.repo('large', Object.fromEntries(sources()))
  const second = join(sennit.root, 'second')
  sennit.git(repo, 'worktree', 'add', '-q', second)
  await sennit.call('worktree.status', { worktree: second })
  const saved = 'copy-0/shared/errors.ts'
  async function ask(worktree: string, symbol: string, expected: number): Promise<void> {
    const { parsed } = await sennit.call('code.query', { find: 'callers', symbol, worktree })
    if (parsed !== expected) throw new Error(`${parsed} files were parsed instead of ${expected}.`)
  }

  const cold = await timed(() => ask(repo, `${saved}::explain`, FILES))
  const shared = await timed(() => ask(second, `${saved}::explain`, 0))
  const [save] = await inTurn(20, [
    (round) => {
      appendFileSync(join(repo, saved), `export const added${round} = () => explain(${round})\n`)
      return timed(() => ask(repo, `${saved}::explain`, 1))
    },
  ])
  return [
    { name: 'index 5,000 files, cold', value: cold / 1000, unit: 's', target: { atMost: 15 } },
    { name: 'index a second worktree of them', value: shared / 1000, unit: 's', target: { atMost: 15 } },
    { name: 'callers after a file is saved', value: save, unit: 'ms', target: { atMost: 200 } },
  ]
}
