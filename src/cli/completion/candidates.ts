import type { Command } from 'commander'
import type { EngineClient } from '../../shared/engine-client'
import { LOCAL } from '../../shared/machine'
import { connectIfRunning } from '../connect'
import { expectationAfter, type Candidate } from './expectation'

/** A shell is frozen while it completes, so an engine slower than this is done without. */
const PATIENCE_MS = 3000

async function sessions(engine: EngineClient): Promise<Candidate[]> {
  return (await engine.call('session.list', {})).map(({ name, status }) => ({ value: name, description: status }))
}

const machines = async (engine: EngineClient) => byName([{ name: LOCAL }, ...(await engine.call('machine.list', {}))])

const byName = (items: { name: string }[]) => items.map(({ name }) => ({ value: name }))

/** By the placeholder of an argument or option. */
const LOOK_UPS: Record<string, (engine: EngineClient) => Promise<Candidate[]>> = {
  session: sessions,
  sessions,
  machine: machines,
  machines,
  deleted: async (engine) => byName(await engine.call('trash.list', {})),
  repo: async (engine) => byName(await engine.call('project.list', {})),
  agent: async (engine) => byName(await engine.call('agent.list', {})),
  async worktree(engine) {
    const { worktrees } = await engine.call('state.get', {})
    return [...(await sessions(engine)), ...worktrees.flatMap(({ branch }) => (branch ? { value: branch } : []))]
  },
}

/** Pressing Tab never starts an engine. */
async function lookUp(placeholder: string): Promise<Candidate[]> {
  const find = LOOK_UPS[placeholder]
  const engine = find && (await connectIfRunning())
  if (!find || !engine) return []
  const timer = setTimeout(() => process.exit(), PATIENCE_MS)
  return find(engine).finally(() => (clearTimeout(timer), engine.close()))
}

/** What the last of `words` could become. */
export async function candidatesFor(program: Command, words: string[]): Promise<Candidate[]> {
  const last = words.at(-1) ?? ''
  const [, option, current = last] = /^(--[^=]+)=(.*)$/.exec(last) ?? []
  const expected = expectationAfter(program, [...words.slice(0, -1), ...(option ? [option] : [])], current)
  const all = 'candidates' in expected ? expected.candidates : await lookUp(expected.placeholder)
  return all
    .filter(({ value }) => value.startsWith(current))
    .map((candidate) => (option ? { ...candidate, value: `${option}=${candidate.value}` } : candidate))
}
