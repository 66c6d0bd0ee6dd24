import { SennitError } from '../../../shared/errors'
import type { Agent } from '../../agents/agent'
import type { Platform } from '../../platform/platform'
import type { Program } from '../launch-plan'
import type { SessionRecord } from '../record'

/** Refuses, with the fix, where the system cannot keep a mirror from writing. */
export async function requireSandbox(_platform: Platform): Promise<void> {
  throw new SennitError('not-installed', 'This system has no sandbox for mirrors.')
}

/** The same program, unable to write to anything but its scratch folder and its agent's own state. */
export async function confine(
  platform: Platform,
  _session: SessionRecord,
  _agent: Agent,
  program: Program,
): Promise<Program> {
  await requireSandbox(platform)
  return program
}
