import { createHash } from 'node:crypto'
import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { parentPort, workerData } from 'node:worker_threads'
import type { CodeAnswer, CodeQuery } from '../../shared/contract/code'
import { createCheckouts } from './checkouts'
import { calleesOf, callersOf, describe, find } from './queries'

export interface Question extends Omit<CodeQuery, 'worktree' | 'find'> {
  find: CodeQuery['find'] | 'both'
  root: string
  /** As `git ls-files -z` prints them. */
  listing: string
}

export interface Reply extends Omit<CodeAnswer, 'calls' | 'omitted'> {
  callers: CodeAnswer['calls']
  callees: CodeAnswer['calls']
  /** How many of each there were before the limit. */
  totals: Record<CodeQuery['find'], number>
}

const ready = createCheckouts({
  grammars: join(__dirname, 'grammars'),
  store: String(workerData),
  build: createHash('sha256').update(readFileSync(__filename)).digest('hex'),
})

async function answer(question: Question): Promise<Reply> {
  const { code, parsed } = await (await ready)(question.root, question.listing.split('\0'))
  const found = find(code, question)
  const wants = (kind: string) => question.find === kind || question.find === 'both'
  const callers = wants('callers') ? callersOf(code, found) : []
  const callees = wants('callees') ? calleesOf(code, found) : []
  return {
    symbols: found.slice(0, question.limit).map(describe),
    callers: callers.slice(0, question.limit),
    callees: callees.slice(0, question.limit),
    totals: { symbols: found.length, callers: callers.length, callees: callees.length },
    files: code.files.length,
    parsed,
  }
}

// A failure ends the worker, which is how the engine hears of it; the next question gets a fresh one.
parentPort?.on('message', (question: Question) => void answer(question).then((reply) => parentPort?.postMessage(reply)))
