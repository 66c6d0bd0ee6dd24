import { execFile } from 'node:child_process'
import { readFile } from 'node:fs/promises'
import { promisify } from 'node:util'
import type { Session } from '../../../shared/session'
import type { Memory } from '../../../shared/usage'
import { familyFinder, isOutOfSight } from '../../platform/processes'
import type { TerminalState } from '../../terminals/terminals'

/** A page that processes share is split among them, so ten agents are not charged for their program ten times. */
async function proportionalKib(pid: number): Promise<number> {
  try {
    return Number(/^Pss: +(\d+)/m.exec(await readFile(`/proc/${pid}/smaps_rollup`, 'utf8'))?.[1] ?? 0)
  } catch (error) {
    if (isOutOfSight(error)) return 0
    throw error
  }
}

async function residentKibByPid(): Promise<Map<number, number>> {
  const { stdout } = await promisify(execFile)('/bin/ps', ['-ax', '-o', 'pid=,rss='])
  return new Map([...stdout.matchAll(/(\d+) +(\d+)/g)].map(([, pid, kib]) => [Number(pid), Number(kib)]))
}

export async function measureMemory(sessions: Session[], terminals: TerminalState[]): Promise<Memory> {
  const memory: Memory = { bytes: 0, sessions: {} }
  const firstPids = new Map(terminals.filter(({ exit }) => !exit).map(({ id, pid }) => [id, pid]))
  if (firstPids.size === 0) return memory
  const familyOf = await familyFinder()
  const resident = process.platform === 'darwin' ? await residentKibByPid() : null
  for (const { id, tabs } of sessions) {
    const roots = [id, ...tabs.map(({ terminal }) => terminal)].flatMap((terminal) => firstPids.get(terminal) ?? [])
    // One at a time leaves the other threads that read files free.
    for (const pid of new Set(roots.flatMap(familyOf))) {
      const bytes = 1024 * (resident ? (resident.get(pid) ?? 0) : await proportionalKib(pid))
      memory.sessions[id] = (memory.sessions[id] ?? 0) + bytes
      memory.bytes += bytes
    }
  }
  return memory
}
