import { setTimeout as delay } from 'node:timers/promises'
import { isDeepStrictEqual } from 'node:util'
import type { ValidInput } from '../../../shared/contract'
import type { AllowRule } from '../../../shared/contract/answers'
import { SennitError } from '../../../shared/errors'
import type { Attention, Session } from '../../../shared/session'
import { agentNeedOf } from '../../../shared/session'
import { excerpt } from '../../../shared/shorten'
import type { Answer, HookFacts } from '../../agents/agent'
import type { Handlers } from '../../platform/handlers'
import { newId } from '../../platform/ids'
import { keyedQueue } from '../../platform/keyed-queue'
import { logFailure } from '../../platform/log'
import { records } from '../../platform/records'
import { remembered } from '../../platform/remembered'
import { repoConfig } from '../../worktrees/repo-config'
import { withPrompt, type Launcher } from '../launch/launcher'
import { isTrustRequest, watchTrustDialogs } from '../launch/trust'
import type { Hook, Notifier } from '../participants'
import { publicPart, type SessionRecord } from '../record'
import type { Monitor } from '../status/monitor'
import { cleared } from '../status/of-process'
import type { Typing } from '../terminal/typing'
import type { Uses } from '../uses'

/** Agents drop keys for a moment after a dialog opens, so that typing ahead cannot answer it. */
const DIALOG_SETTLE_MS = 800
const TAKE_IN_MS = 10_000
const ESC = '\x1b'

function takesKeys(openedAt: string): Promise<void> {
  // A clock that was set back makes the dialog seem to open in the future.
  const openForMs = Math.max(0, Date.now() - Date.parse(openedAt))
  return delay(Math.max(0, DIALOG_SETTLE_MS - openForMs))
}

function answerTo({ kind }: Attention, { decision, text }: ValidInput<'session.answer'>): Answer {
  if (decision === 'deny') return { kind: 'deny', text: text?.trim() }
  if (kind === 'permission' && decision && !text) return { kind: 'allow' }
  if (kind !== 'permission' && !decision && text?.trim()) return { kind: 'reply', text }
  const hint =
    kind === 'permission' ? 'Allow it, or deny it with an optional reason.' : 'Reply with text or one of its options.'
  throw new SennitError(
    'invalid-input',
    `That does not answer ${kind === 'permission' ? 'a request for permission' : 'a question'}.`,
    { hint },
  )
}

/** The keys that answer a dialog, and what is left to say once it has gone. */
function keysFor(
  need: Attention,
  { kind, text = '' }: Answer,
  program: { isFullScreen: boolean; picksByDigit?: boolean },
): { keys: string; prompt?: string } {
  if (!program.isFullScreen) {
    const line = kind === 'reply' ? text.replaceAll(/\p{Cc}+/gu, ' ') : { allow: 'y', deny: 'n' }[kind]
    return { keys: `${line}\r`, prompt: kind === 'deny' && text ? `Denied: ${text}` : undefined }
  }
  if (kind === 'allow') return { keys: '\r' }
  const option = (need.options?.indexOf(text) ?? -1) + 1
  // Later questions of the same dialog, which its detail lists, would be left open.
  if (kind === 'reply' && program.picksByDigit && option > 0 && option < 10 && !need.detail)
    return { keys: String(option) }
  // Words typed into a dialog could pick something, so it is dismissed and they go in as a prompt.
  return { keys: ESC, prompt: text && `${kind === 'reply' ? `In answer to "${need.text}"` : 'Denied'}: ${text}` }
}

type HeldHook = Hook & { reply(reply: object | undefined): void }

interface Needs extends Uses<
  'db' | 'config' | 'events' | 'lifetime' | 'store' | 'everywhere' | 'terminals' | 'agents' | 'participants'
> {
  monitor: Monitor
  typing: Typing
  launcher: Launcher
  isLinked: (session: Session, permission: NonNullable<HookFacts['permission']>) => boolean
}

/** A rule's paths and commands are relative to where its agent starts, so it holds only for agents that start there. */
const ruleFor = ({ dir }: Session, { rule }: Pick<Attention, 'rule'>) => (rule && dir ? `in ${dir}, ${rule}` : rule)

/** Answers agents' requests and questions, for a person or by a rule or link. It returns the handlers that do so. */
export function createAnswers(needs: Needs) {
  const { db, config, events, lifetime, store, terminals, agents, participants, monitor, typing, launcher, isLinked } =
    needs
  const trust = watchTrustDialogs(needs)
  const rules = records<AllowRule>(db, 'allow_rules')
  const matching = rules.where('projectId = ? AND rule = ?')
  const inOrder = keyedQueue()
  /** The request that the command line last showed of each session, by session id. */
  const shown = remembered<Record<string, { request: string; inPassing: boolean }>>(db, 'shown-requests')
  /** Hooks that wait for a person, of agents that show their dialog meanwhile. */
  const held = new Set<HeldHook>()

  const isAlwaysAllowed = (session: Session, need: Pick<Attention, 'rule'>) =>
    !session.mirrorOf && matching(session.projectId ?? '', ruleFor(session, need) ?? '').length > 0

  participants.hookReplies.push((hook) => {
    const { session, facts, payload, signal } = hook
    const agent = agents.find(session.agent)
    if (!facts.permission || !facts.request || !agent?.decide) return undefined
    // A running agent cannot be given a linked worktree as a folder of its own, so its requests there are allowed.
    if (isLinked(session, facts.permission) || isAlwaysAllowed(session, facts.request.need))
      return agent.decide(payload, { kind: 'allow' })
    // A subagent's dialog does not show until its hook has returned.
    if (!agent.asksWhileHookWaits || facts.permission.bySubagent) return undefined
    return new Promise((resolve) => {
      const waiting = { ...hook, reply: (reply: object | undefined) => (held.delete(waiting), resolve(reply)) }
      held.add(waiting)
      signal.addEventListener('abort', () => waiting.reply(undefined))
    })
  })

  function stillAsking(id: string, request: string): SessionRecord & { attention: Attention } {
    const session = store.get(id)
    const attention = agentNeedOf(publicPart(session))
    if (attention?.id === request) return { ...session, attention }
    throw new SennitError('conflict', `${session.name} is no longer asking that, so nothing was sent.`, {
      hint: attention ? `It now says: ${attention.text}` : 'It has been answered, or has moved on.',
    })
  }

  async function hasMovedOn(id: string, request: string): Promise<void> {
    const { name, attention } = await monitor.settles(id, (session) => session.attention?.id !== request, TAKE_IN_MS)
    if (attention?.id === request)
      throw new SennitError('conflict', `${name} has not taken the answer.`, { hint: 'Look at its terminal.' })
  }

  async function agreeToTrust(id: string, request: string): Promise<void> {
    await takesKeys(store.get(id).changedAt)
    const dialog = await trust.dialogOf(store.get(id))
    stillAsking(id, request)
    if (dialog) await terminals.write(id, dialog.keys)
    await hasMovedOn(id, request)
  }

  /** Claude's hook can put it in one of the modes that every launch offers. Otherwise the agent is started again. */
  async function approvePlan(session: ReturnType<typeof stillAsking>, hook: HeldHook | undefined): Promise<undefined> {
    const { id, repo, attention } = session
    const usual = repo ? repoConfig(config, repo)?.permissions : undefined
    const permissions = usual && usual !== 'plan' ? usual : 'ask'
    const agent = agents.find(session.agent)
    if (hook && agent?.decide && (permissions === 'ask' || permissions === 'edits')) {
      store.update(id, (current) => ({ ...current, permissions }))
      hook.reply(agent.decide(hook.payload, { kind: 'allow', goesOnWith: permissions }))
      await hasMovedOn(id, attention.id)
      return undefined
    }
    // An agent of the user's own may start afresh.
    const plan = agent?.transcripts ? '' : `\n\n${attention.detail}`
    await launcher.restart(id, () => {
      stillAsking(id, attention.id)
      return (current) =>
        withPrompt(
          { ...current, permissions },
          `Your plan is approved, and you may now make changes. Carry it out.${plan}`,
        )
    })
    return undefined
  }

  /** Resolves to any words of the answer that could not be typed safely, which the agent has yet to be told. */
  async function send(id: string, request: string, answer: Answer): Promise<string | undefined> {
    const asking = stillAsking(id, request)
    const { name, agent: kind, status, attention, changedAt, inner } = asking
    const agent = agents.find(kind)
    if (!attention.answerable || !agent) {
      throw new SennitError('conflict', `What ${name} shows can only be answered in its terminal.`, {
        hint: `Open it, or run \`sennit attach ${name}\`.`,
      })
    }
    if (isTrustRequest(attention)) {
      // An agent will not work in a folder that is not trusted, so a denial stops its session.
      await (answer.kind === 'allow' ? agreeToTrust(id, request) : launcher.stop(id))
      return undefined
    }
    const hook = [...held].find(
      ({ session, facts }) =>
        session.id === id &&
        facts.request?.need.text === attention.text &&
        facts.request.need.detail === attention.detail,
    )
    if (attention.isPlan && asking.permissions === 'plan' && answer.kind === 'allow') return approvePlan(asking, hook)
    if (attention.isPlan && status !== 'waiting') {
      if (answer.text) await launcher.prompt(id, `Your plan is not approved yet: ${answer.text}`)
      else monitor.apply(id, cleared)
      return undefined
    }
    // A question that it did not wait for is answered by a prompt.
    if (status !== 'waiting' || !inner.run?.dialog) {
      if (answer.text) await typing.submit(id, `Answer: ${answer.text}`)
      return undefined
    }
    if (hook && agent.decide) {
      hook.reply(agent.decide(hook.payload, answer))
      await hasMovedOn(id, request)
      return undefined
    }
    await takesKeys(changedAt)
    const isFullScreen = agent.reportsStatus ?? monitor.terminalOf(id)?.bracketedPaste ?? false
    const { keys, prompt } = keysFor(stillAsking(id, request).attention, answer, {
      isFullScreen,
      picksByDigit: agent.picksByDigit,
    })
    await terminals.write(id, keys)
    await hasMovedOn(id, request)
    // A built-in agent goes back to its prompt. Any other may go on to a question, and read the words as its answer.
    if (!prompt || !agent.reportsStatus || store.get(id).status === 'waiting') return prompt
    await typing.submit(id, prompt)
    return undefined
  }

  const answer = (id: string, request: string, given: Answer) => inOrder(id, () => send(id, request, given))

  events.on((event) => {
    if (!('session' in event)) return
    const session = store.byId(event.session.id)
    for (const hook of held) {
      const isOpen = session?.inner.run?.requests.some(({ need }) => need.text === hook.facts.request?.need.text)
      if (hook.session.id === event.session.id && !isOpen) hook.reply(undefined)
    }
    // An agent with no hook to ask through has to show its dialog first.
    if (
      event.type === 'session:waiting' &&
      session?.attention &&
      !agents.find(session.agent)?.decide &&
      isAlwaysAllowed(session, session.attention)
    ) {
      answer(session.id, session.attention.id, { kind: 'allow' }).catch(logFailure('Applying a rule'))
    }
  }, lifetime)

  function noteShown({ requests, inPassing }: ValidInput<'request.noteShown'>): (string | null)[] {
    const stored = shown.get() ?? {}
    const next = Object.fromEntries(Object.entries(stored).filter(([id]) => needs.everywhere.byId(id)))
    const before = requests.map(({ session, request }) => {
      const { id } = needs.everywhere.get(session)
      if (request === null) delete next[id]
      else if (!inPassing || (stored[id]?.inPassing ?? true)) next[id] = { request, inPassing }
      return stored[id]?.request ?? null
    })
    if (!isDeepStrictEqual(next, stored)) shown.set(next)
    return before
  }

  return (messages: Notifier) =>
    ({
      async 'session.answer'(input, { subject }) {
        const { id, projectId, mirrorOf, attention } = stillAsking(subject.id, input.request)
        const rule = ruleFor(subject, attention)
        if (input.decision === 'always' && (!rule || !projectId || mirrorOf)) {
          throw new SennitError('invalid-input', 'This request cannot be allowed for always.', {
            hint: 'Allow it once.',
          })
        }
        const untold = await answer(id, input.request, answerTo(attention, input))
        if (untold) {
          // A program that quit on the denial is not started again to hear why.
          const quiet = store.get(id).status === 'stopped'
          messages.notify(id, `${untold}\n(From the user, when you asked: ${excerpt(attention.text)})`, { quiet })
        }
        if (input.decision === 'always' && rule && projectId && matching(projectId, rule).length === 0) {
          events.commit({ type: 'rules:changed' }, () =>
            rules.put({ id: newId(), projectId, rule, createdAt: new Date().toISOString() }),
          )
        }
        return publicPart(store.get(id))
      },
      'request.noteShown': noteShown,
      'rule.list': () => rules.all(),
      'rule.remove'({ id }) {
        const rule = rules.get(id)
        if (!rule) throw new SennitError('not-found', `There is no rule ${id}.`, { hint: 'See `sennit rules list`.' })
        events.commit({ type: 'rules:changed' }, () => rules.delete(id))
        return rule
      },
    }) satisfies Partial<Handlers>
}
