import { setTimeout as delay } from 'node:timers/promises'
import { SennitError } from '../../../shared/errors'
import { withoutControls } from '../../../shared/without-escapes'
import { BRIEFING_HEADING, type InputBox } from '../../agents/agent'
import type { Caller } from '../../platform/handlers'
import { keyedQueue } from '../../platform/keyed-queue'
import type { SessionRecord } from '../record'
import { isLive, type LiveRecord } from '../status/changes'
import type { Monitor } from '../status/monitor'
import { SCREEN_LINES } from '../status/watching'
import type { Uses } from '../uses'

/** A program that prints no prompt is taken to be reading after this long; an agent gets time to start. */
const READY_MS = { plain: 2000, agent: 60_000 }
/** Pastes closer together than this are joined into one. */
const BETWEEN_PASTES_MS = 30
/** How long an agent that is short of processor time may take to show that it has read its keys. */
const ECHO = { withinMs: 60_000, apartMs: 50 }
/** After this long, a paste should have shown in the input box, or an Enter should have emptied it. */
const LOST_KEYS_MS = 1500
/** How long a command that keeps printing holds up the next text. */
const COMMAND_MS = 5000
/** A slash command may start no turn, and says so only by staying idle. */
const COMMAND_PATIENCE_MS = 1500
/** An agent can say that it is at its prompt a moment before it has drawn its input box. */
const AWAIT_BOX = { looks: 20, apartMs: 150 }
/** The screen may not yet show a person's latest keys. */
const KEYS_SHOW_MS = 700

/** Control characters could end a paste early, or press keys. */
function printable(text: string): string {
  return withoutControls(text.replaceAll(/\r\n?/g, '\n'))
}

/** The writes that enter and submit a text. */
export function keystrokes(text: string, how: { paste: boolean; byLine: boolean; isAgent: boolean }): string[] {
  const clean = printable(text).replace(/\n+$/, '')
  if (!how.paste || clean === '') return [`${clean.replaceAll('\n', '\r')}\r`]
  // Without the space, a last `\` would swallow the Enter and a last `@a` would accept a completion.
  const body = how.isAgent ? `${clean} ` : clean
  const pieces = how.byLine ? (body.match(/[^\n]{0,500}\n|[^\n]{1,500}/gu) ?? []) : [body]
  const pastes = pieces.map((piece) => `\x1b[200~${piece.replaceAll('\n', '\r')}\x1b[201~`)
  return pastes.with(-1, `${pastes.at(-1)}\r`)
}

/** An agent carries out a text that begins with `/` or `!` itself, so it may start no turn. */
const isCommand = (text: string) => /^[/!]/.test(text.trim())

function refuseUnlessAtPrompt({ name, status }: SessionRecord): void {
  if (status === 'stopped') {
    throw new SennitError('conflict', `${name} is stopped.`, { hint: `Start it again with \`sennit resume ${name}\`.` })
  }
  if (status === 'waiting') {
    throw new SennitError('conflict', `${name} is waiting for an answer, and Enter alone could approve something.`, {
      hint: 'Answer it in its terminal, or send single keys with --no-newline.',
      windowHint: 'Answer it in its terminal.',
    })
  }
}

/** What keeps Sennit from typing a text, such as a message, that no person is there to watch. */
export type Obstacle = 'draft' | 'menu'

/** A session's input box, and whether a person has pressed keys there since their last Enter. */
interface PromptState {
  box: InputBox
  screen: string
  hasTyped: boolean
}

/**
 * Unclear text that nobody typed is a prompt that Esc put back, or a suggestion that an older PTY host has not left out.
 * Either can be set aside.
 */
function obstacleIn({ box, hasTyped }: PromptState): Obstacle | null {
  if (box === 'hidden') return 'menu'
  return box === 'draft' || (box === 'unclear' && hasTyped) ? 'draft' : null
}

type Needs = Uses<'events' | 'store' | 'terminals' | 'agents' | 'briefing'> & { monitor: Monitor }

export type Typing = ReturnType<typeof createTyping>

export function createTyping({ events, store, terminals, agents, monitor, briefing }: Needs) {
  const inOrder = keyedQueue()
  const hasDraft = (id: string) => monitor.terminalOf(id)?.draft ?? false

  async function inputOf(id: string): Promise<PromptState> {
    const inputBox = agents.find(store.get(id).agent)?.inputBox
    const read = (withoutHint: boolean) => terminals.read(id, { lines: SCREEN_LINES, raw: false, withoutHint })
    let screen = inputBox ? await read(false) : ''
    // The hint is left out only now, since most agents' empty boxes are recognised by their placeholders.
    if (inputBox?.(screen) === 'unclear') screen = await read(true)
    const hasTyped = hasDraft(id)
    return { box: inputBox?.(screen) ?? (hasTyped ? 'draft' : 'empty'), screen, hasTyped }
  }

  /** Some entries of that menu spend money, so Sennit only ever leaves it. */
  async function closeLimitMenu(id: string): Promise<void> {
    const { agent, inner } = store.get(id)
    const menu = inner.run && !inner.run.inTurn && agents.find(agent)?.limitMenu
    if (menu && menu.test(await terminals.read(id, { lines: SCREEN_LINES, raw: false })))
      await terminals.write(id, '\x1b')
  }

  async function inputOnceShown(id: string): Promise<PromptState> {
    await closeLimitMenu(id)
    if (hasDraft(id) && agents.find(store.get(id).agent)?.inputBox) await delay(KEYS_SHOW_MS)
    for (let look = 0; look < AWAIT_BOX.looks; look++) {
      const input = await inputOf(id)
      refuseUnlessAtPrompt(store.get(id))
      if (input.box !== 'hidden') return input
      await delay(AWAIT_BOX.apartMs)
    }
    const { name } = store.get(id)
    throw new SennitError('conflict', `${name} does not show its input box, and Enter could pick from a menu.`, {
      hint: 'Close the menu in its terminal, or send single keys with --no-newline.',
      windowHint: 'Close the menu in its terminal.',
    })
  }

  /** Looks at the session's screen until it passes the test. */
  async function lookUntil(id: string, test: (input: PromptState) => Promise<boolean>): Promise<void> {
    const deadline = AbortSignal.timeout(ECHO.withinMs)
    while (!deadline.aborted) {
      if (await test(await inputOf(id))) return
      await delay(ECHO.apartMs)
    }
    throw new SennitError('conflict', `${store.get(id).name} has not taken the text that was typed.`, {
      hint: 'Look at its terminal before you send the text again, since it may still be there.',
    })
  }

  /** An agent drops a paste that comes while it carries out a command, and then draws its input box empty. */
  async function pasteUntilShown(id: string, paste: string, shownForMs: number): Promise<void> {
    const pastedAt = Date.now()
    let isRepeated = false
    await terminals.write(id, paste)
    await lookUntil(id, async ({ box }) => {
      refuseUnlessAtPrompt(store.get(id))
      if (box !== 'empty') return delay(shownForMs).then(async () => (await inputOf(id)).box !== 'empty')
      // During a turn its output shows only that it is at work, and not that it has read the paste.
      const isAtWork = store.get(id).inner.run?.inTurn
      if (isRepeated || isAtWork || !seemsLost(id, pastedAt) || !(await hasPrintedSince(id, pastedAt))) return false
      isRepeated = true
      await terminals.write(id, paste)
      return false
    })
  }

  /**
   * Waits until a text has left the input box, so that the next one cannot join it. An agent that is short of processor
   * time reads its keys late, and can then take the Enter for a part of the paste.
   */
  async function seeSubmitted(
    { id, agent, inner: { run, lastWorkReport } }: LiveRecord,
    text: string,
    before: PromptState,
  ) {
    const { inputBox, enterDelayMs, stashKey } = agents.find(agent) ?? {}
    // Versions of Claude that are too old to report their state can lose an Enter too.
    const mayLoseEnter = Boolean(enterDelayMs || run.isInferred)
    function isInBox({ box, screen }: PromptState): boolean {
      if (box === 'unclear') return inputBox?.(screen.replaceAll(text.trim(), '')) === 'empty'
      if (box !== 'draft') return false
      // The draft may be one that has come back from the stash, or a completion that the Enter has accepted.
      if (!isCommand(text)) return !(stashKey && run.inTurn)
      return !stashKey && screen.split('\n').some((line) => line.trimEnd().endsWith(text.trim()))
    }
    let enter = { screen: before.screen, at: Date.now() }

    await lookUntil(id, async (input) => {
      const { status, inner } = store.get(id)
      const hasBegunTurn = !run.inTurn && inner.lastWorkReport?.seq !== lastWorkReport?.seq
      if (hasBegunTurn || !inner.run || status === 'waiting' || input.hasTyped) return true
      // It has yet to read the last Enter. One more could pick from a menu that the first one opens, or allow a request.
      const isUnread = input.screen === enter.screen
      if (!mayLoseEnter || !isInBox(input)) return !isUnread || hasPrintedSince(id, enter.at)
      if (!seemsLost(id, enter.at) || (isUnread && (isCommand(text) || run.inTurn))) return false
      enter = { screen: input.screen, at: Date.now() }
      await terminals.write(id, '\r')
      return false
    })
  }

  /** Whether keys should have had an effect by now. During a turn the terminal never falls quiet, so time decides. */
  const seemsLost = (id: string, sentAt: number) =>
    Date.now() - sentAt > LOST_KEYS_MS && (store.get(id).inner.run?.inTurn || !monitor.terminalOf(id)?.printing)

  /** A command such as /clear can leave the screen as it found it. */
  async function hasPrintedSince(id: string, time: number): Promise<boolean> {
    return (await terminals.list()).some((terminal) => terminal.id === id && (terminal.lastOutputAt ?? 0) > time)
  }

  /** Adds a lost briefing after the text, since a watched agent's new conversation is known by its prompt's start. */
  async function withLostBriefing(session: SessionRecord, text: string): Promise<string> {
    const { transcript } = session.inner.conversation
    const isLost = transcript && agents.find(session.agent)?.hasLostBriefing?.(transcript)
    return isLost ? `${text}\n\n${BRIEFING_HEADING}\n${await briefing(session)}` : text
  }

  /** Types at the session's prompt, once it has one, and presses Enter. */
  const submit = (
    id: string,
    text: string,
    options: { sparesDraft?: boolean; beforeEnter?: (session: LiveRecord) => unknown } = {},
  ) =>
    inOrder(id, async () => {
      const agent = agents.find(store.get(id).agent)
      const isAgent = agent?.reportsStatus ?? false
      const canType = ({ status, inner: { run } }: SessionRecord) => !run || run.ready || status === 'waiting'
      const readyMs = store.get(id).inner.run?.reports ? READY_MS.agent : READY_MS.plain
      refuseUnlessAtPrompt(await monitor.settles(id, canType, readyMs))
      // A person who sends Enter alone means it for whatever is on the screen.
      const input = text.trim() ? await inputOnceShown(id) : undefined
      if (options.sparesDraft && input && obstacleIn(input))
        throw new SennitError('conflict', `Someone is typing in ${store.get(id).name}, or has left a draft there.`, {
          hint: 'Send a message instead.',
        })
      const makeRoom = agent?.stashKey ?? agent?.clearDraftKeys
      if (agent?.inputBox && !makeRoom && input?.box === 'draft' && input.hasTyped)
        throw new SennitError('conflict', `${store.get(id).name} holds a draft, which the text would join.`, {
          hint: 'Send or delete the draft in its terminal first.',
        })
      const startsTurn = isAgent && input !== undefined && !isCommand(text)
      const whole = startsTurn ? await withLostBriefing(store.get(id), text) : text
      const paste = isAgent || (monitor.terminalOf(id)?.bracketedPaste ?? false)
      const writes = keystrokes(whole, { paste, byLine: agent?.pastesByLine ?? false, isAgent })
      if (agent?.enterDelayMs) writes.push((writes.pop() ?? '').slice(0, -1), '\r')
      if (makeRoom && input && input.box !== 'empty') writes.unshift(makeRoom)
      for (const write of writes.slice(0, -1)) {
        if (agent?.enterDelayMs && input) await pasteUntilShown(id, write, agent.enterDelayMs)
        else await terminals.write(id, write).then(() => delay(BETWEEN_PASTES_MS))
        refuseUnlessAtPrompt(store.get(id))
      }
      const lastSeen = writes.length > 1 && input ? await inputOf(id) : input
      const session = monitor.signal(id, { type: 'typed' }, startsTurn ? undefined : COMMAND_PATIENCE_MS)
      if (!isLive(session)) throw new SennitError('conflict', `${session.name} is not running.`, { hint: 'Try again.' })
      options.beforeEnter?.(session)
      events.emitLocal('session:prompted', { id, text })
      await terminals.write(id, writes.at(-1) ?? '')
      if (agent?.inputBox && lastSeen) await seeSubmitted(session, text, lastSeen)
      // Its input box is empty a moment before the command takes effect.
      if (agent?.enterDelayMs && isCommand(text))
        await monitor.settles(
          id,
          ({ inner: { run } }) => !run || run.inTurn || !monitor.terminalOf(id)?.printing,
          COMMAND_MS,
        )
    })

  return {
    submit,
    hasDraft,
    closeLimitMenu: (id: string) => inOrder(id, () => closeLimitMenu(id)),
    obstacle: async (id: string) => obstacleIn(await inputOf(id)),

    async type(session: SessionRecord, input: { text: string; submit: boolean }, caller: Caller): Promise<void> {
      if (caller.kind === 'agent') {
        // With a prefix it cannot begin with `!` or `/`, which would run without approval.
        return submit(session.id, `[from ${store.get(caller.session).name}] ${input.text}`, { sparesDraft: true })
      }
      if (input.submit) return submit(session.id, input.text)
      if (session.status !== 'waiting') refuseUnlessAtPrompt(session)
      return inOrder(session.id, () => terminals.write(session.id, input.text, { asPerson: true }))
    },
  }
}
