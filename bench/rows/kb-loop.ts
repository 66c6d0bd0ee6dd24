import { execFile } from 'node:child_process'
import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { promisify } from 'node:util'
import { writeFiles } from '../../test/sandbox'
import type { Figure } from '../figure'

const TASKS = 200
const blockersOf = (n: number) =>
  [n - 9, n - 17].filter((other) => other > 0 && n % 3 > 0).map((other) => `tasks/t-${other}`)

/** The shell loop of docs/knowledge-base.md. Its thousands of processes are too slow for the test suite. */
export async function measure(sennit): Promise<Figure[]> {
  const repo = sennit.repo()
  const files = Array.from({ length: TASKS }, (_, index) => [
    `tasks/t-${index + 1}.md`,
    `---\nblocked_by: [${blockersOf(index + 1).join(', ')}]\n---\n`,
  ])
  writeFiles(join(repo, '.sennit/kb'), Object.fromEntries(files))
  const log = join(sennit.root, 'done')
  const loop = `while true; do
    TASK=$(sennit kb ready --json | sed -n 's/^\\[{"slug":"\\([^"]*\\)".*/\\1/p')
    [ -z "$TASK" ] && break
    sennit kb assign "$TASK" "$0" 2>/dev/null || continue
    echo "$TASK" >> ${log} && sennit kb set "$TASK" status=completed
    sennit kb unassign "$TASK"
  done`
  await Promise.all(
    Array.from({ length: 8 }, (_, n) =>
      promisify(execFile)('sh', ['-c', loop, `worker-${n}`], { cwd: repo, env: sennit.env }),
    ),
  )
  const done = readFileSync(log, 'utf8').trim().split('\n')
  const inOrder = done.filter((slug, at) =>
    blockersOf(Number(slug.split('-')[1])).every((blocker) => done.slice(0, at).includes(blocker)),
  )
  const wrong = TASKS + done.length - 2 * new Set(inOrder).size
  return [
    { name: '8 shell workers over 200 tasks', value: wrong, unit: 'missed, repeated or early', target: { atMost: 0 } },
  ]
}
