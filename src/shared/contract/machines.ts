import { z } from 'zod'
import { AUTO, HUB, LOCAL, type Machine, type MachineReport } from '../machine'
import { argument, machineRef, nothing, sessionRef, word } from './fields'
import { operation, shape } from './operation'
import type { StartedSession } from './sessions'

export type MachineChange =
  | { type: 'machine:changed' | 'machine:removed'; machine: Machine }
  /** For the hub: a worktree of a copy has another commit, or other files. */
  | { type: 'worktree:surveyed'; worktreeId: string }

const machineName = z
  .string()
  .regex(/^\w[\w.-]{0,63}$/, 'A machine is named with up to 64 letters, digits, "-", "_" and ".".')
  .refine((name) => ![LOCAL, AUTO, HUB].includes(name.toLowerCase()), 'That word has a meaning of its own.')

export const machineOperations = {
  'machine.add': operation({
    description: 'Install this version of Sennit on a machine over ssh, and show its sessions here from now on.',
    subject: 'engine',
    need: 'admin',
    input: z.strictObject({
      name: machineName,
      destination: word
        .regex(/^[^\s-]\S*$/, 'A destination is one word, and no option.')
        .optional()
        .describe('Whatever ssh takes. Default: the name'),
      args: z.array(argument(4096)).max(100).default([]).describe('For ssh'),
    }),
    output: shape<MachineReport>(),
  }),
  'machine.list': operation({
    description: 'List the other machines, and whether each can be reached.',
    subject: 'engine',
    need: 'read',
    input: nothing,
    output: shape<Machine[]>(),
  }),
  'machine.upgrade': operation({
    description: 'Connect to a machine afresh, installing this version if it lacks it. Its agents keep running.',
    subject: 'engine',
    need: 'admin',
    input: z.strictObject({ machine: machineRef }),
    output: shape<MachineReport>(),
  }),
  'machine.remove': operation({
    description: 'Forget a machine that has no sessions. With `force` they stay there, running, and leave the board.',
    subject: 'engine',
    need: 'admin',
    input: z.strictObject({ machine: machineRef, force: z.boolean().default(false) }),
    output: shape<Machine>(),
  }),
  'session.move': operation({
    description: 'Carry a session to another machine. The original goes to the trash once the copy has started.',
    subject: 'session',
    need: 'manage',
    input: z.strictObject({ session: sessionRef, to: machineRef }),
    output: shape<StartedSession>(),
  }),
}
