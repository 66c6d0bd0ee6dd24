import type { ValidInput } from '../../shared/contract'
import { SennitError } from '../../shared/errors'
import type { Session } from '../../shared/session'
import { MAX_LAUNCH_PROMPT_BYTES, type Agent } from '../agents/agent'
import { newToken } from '../platform/ids'
import { canBeHeldTo, refuseUnsupported } from './create/agent-choice'
import type { Launcher } from './launch/launcher'
import { publicPart, type SessionRecord } from './record'
import { withoutPause } from './status/of-failures'
import type { Uses } from './uses'

/** The first prompt of an agent that takes over a session's work. Undefined if nothing has been said yet. */
export async function handoverFrom(
  { participants }: Uses<'participants'>,
  from: SessionRecord,
  to: Agent,
  instruction: string | undefined,
): Promise<string | undefined> {
  if (from.isShell || to.isShell) {
    throw new SennitError('invalid-input', 'A shell can neither take over nor hand over a conversation.', {
      hint: `Start another session in the same worktree with \`sennit new NAME --worktree ${from.name}\`.`,
      windowHint: 'Start another session there with Existing worktree.',
    })
  }
  const worded = await Promise.all(
    participants.handovers.map((word) => word(publicPart(from), instruction?.trim() || undefined)),
  )
  return worded.find(Boolean)
}

type Choice = Omit<ValidInput<'session.switch'>, 'session'>

/** Returns the function that hands a session to another agent, provided that it `isWanted` once its turn comes. */
export function agentSwitcher(needs: Uses<'agents' | 'participants'> & { launcher: Launcher }) {
  const { agents, launcher } = needs
  return async function switchAgent(id: string, choice: Choice, isWanted = (_session: Session) => true) {
    const { name: agent, agent: adapter } = agents.named(choice.agent)
    refuseUnsupported(agent, adapter, choice)
    await agents.locate(adapter)
    return launcher.restart(id, async (session) => {
      if (!isWanted(publicPart(session))) return null
      if (session.agent === agent)
        throw new SennitError('conflict', `${session.name} already runs ${adapter.label}.`, {
          hint: 'Pick another agent.',
        })
      // A prompt that the last agent never took in is still to be worked on.
      const instruction = [session.inner.unsentPrompt, choice.prompt].filter(Boolean).join('\n\n') || undefined
      const isUnbegun =
        session.inner.unsentPrompt !== null && !session.inner.conversation.started && !session.inner.forkedConversation
      const handover = await handoverFrom(needs, session, adapter, instruction)
      const unsentPrompt = (isUnbegun ? instruction : (handover ?? instruction)) ?? null
      if (Buffer.byteLength(unsentPrompt ?? '') > MAX_LAUNCH_PROMPT_BYTES)
        throw new SennitError(
          'invalid-input',
          `The prompt is too long beside the one that ${session.name} has yet to take in.`,
          {
            hint: 'Switch without it, and send it afterwards.',
          },
        )
      const kept = session.permissions && canBeHeldTo(adapter, session.permissions) ? session.permissions : null
      const chosen = {
        agent,
        model: choice.model ?? null,
        effort: choice.effort ?? null,
        permissions: choice.permissions ?? kept,
      }
      // With a new token, no late hook of the last agent can pass for one of this.
      const fresh = {
        token: newToken(),
        conversation: { id: '', transcript: null, started: false },
        forkedConversation: null,
      }
      return (before) => {
        // Its waits go on growing, so two agents that are each other's fallback cannot pass it to and fro.
        const { inner, ...current } = withoutPause(before)
        return {
          ...current,
          ...chosen,
          inner: { ...inner, ...fresh, args: undefined, hasNewWorktree: false, unsentPrompt },
        }
      }
    })
  }
}
