import { homedir } from 'node:os'
import { isAbsolute } from 'node:path'
import { durationMs } from '../../shared/duration'
import { SennitError } from '../../shared/errors'
import { agentNeedOf, isUnderWay } from '../../shared/session'
import { startOf } from '../../shared/shorten'
import type { Trigger } from '../../shared/trigger-schema'
import type { Messages, Recipient } from '../messages/messages'
import { USER } from '../platform/handlers'
import { keyedQueue } from '../platform/keyed-queue'
import { expandHome, fingerprint } from '../platform/paths'
import type { Platform } from '../platform/platform'
import { runToEnd } from '../platform/run-to-end'
import type { Scenarios } from '../scenarios/scenarios'
import { sessionVariables } from '../sessions/launch/variables'
import type { Documents } from '../sessions/notes/documents'
import type { Sessions } from '../sessions/sessions'
import { freshName } from '../worktrees/fresh-name'
import type { Projects } from '../worktrees/projects'
import { scriptShell } from '../worktrees/setup/script'
import type { Setup } from '../worktrees/setup/setup'
import type { Causes, Chain } from './causes'
import { asShellScript, variableOf } from './shell-script'
import { fill, type Firing, type TemplateValues } from './templates'

export type ActionNeeds = Pick<Platform, 'events' | 'environment'> & {
  projects: Projects
  setup: Setup
  sessions: Pick<Sessions, 'all' | 'byId' | 'find' | 'create' | 'processOf' | 'fullReplyOf'>
  messages: Pick<Messages, 'table' | 'recipient' | 'send'>
  documents: Pick<Documents, 'store'>
  scenarios: Pick<Scenarios, 'start'>
}

export interface ActionResult {
  succeeded: boolean
  output: string
}

/** Linux allows a quarter of the stack for a program's arguments, and macOS 1 MB. */
const MOST_FILES_AS_ARGUMENTS = 5000

export const markOf = (runId: number, home: string) => `trigger-${fingerprint(home)}-${runId}.`

export function createActions(needs: ActionNeeds, causes: Causes) {
  const { events, environment, projects, setup, sessions, messages, documents, scenarios } = needs
  const inOrder = keyedQueue()
  const repoOf = async ({ action }: Trigger, { repo }: Firing) => (action.repo ? projects.locate(action.repo) : repo)

  async function command(
    trigger: Trigger,
    firing: Firing,
    values: TemplateValues,
    mark: string,
  ): Promise<ActionResult> {
    const { command: text = '', timeout = '10m' } = trigger.action
    const { session, files = [] } = firing
    const variables = Object.fromEntries(Object.entries(values).map(([name, value]) => [variableOf(name), value]))
    // A name that starts with a dash must not be read as an option.
    const names = files.slice(0, MOST_FILES_AS_ARGUMENTS).map((file) => file.replace(/^-/, './-'))
    // A watch's files are named from its session's worktree, so its command runs there whatever `repo` says.
    const worktree = trigger.action.repo && !trigger.watch ? undefined : session?.worktreePath
    const program = {
      command: await scriptShell(environment),
      args: ['-ec', '--', asShellScript(text), trigger.name, ...names],
      cwd: worktree ?? (await repoOf(trigger, firing)) ?? homedir(),
      env: await environment.forChild({ ...(session && (await sessionVariables(setup, session))), ...variables }),
    }
    const { succeeded, how, tail } = await runToEnd(program, { mark, timeoutMs: durationMs(timeout) })
    return { succeeded, output: [succeeded && tail ? '' : `\`${text}\` ${how}.`, tail].filter(Boolean).join('\n') }
  }

  /** Resolves to the id of the session that has been given the prompt. */
  async function prompt(trigger: Trigger, firing: Firing, values: TemplateValues, chain: Chain): Promise<string> {
    const { name, action } = trigger
    const { ensure, agent, model, permissions } = action
    const mirror = action.repo ? undefined : firing.session?.id
    const text = fill(action.prompt ?? '', values)
    const existing =
      ensure && sessions.all().find(({ origin, mirrorOf }) => origin?.trigger === name && mirrorOf === (mirror ?? null))
    if (existing) return messages.send(causes.messageFrom(chain, name, text, false), [existing]).then(() => existing.id)
    const repo = mirror ? undefined : await repoOf(trigger, firing)
    const wanted = [name, firing.session ? startOf(firing.session.name, 20) : ensure ? '' : values.date]
      .filter(Boolean)
      .join('-')
      .replaceAll('.', '-')
    const place = { mirror, repo, noRepo: !mirror && !repo }
    const request = { ...place, prompt: text, agent, model, permissions, origin: { trigger: name } }
    const free = freshName(wanted, (option) => sessions.find(option) !== undefined)
    return (await causes.duringStart(chain, () => sessions.create({ ...request, name: free }, USER))).id
  }

  /** Resolves once the session has finished. A session that is waiting for a person has not. */
  const replyOf = (id: string) =>
    events.until((): ActionResult | undefined => {
      const session = sessions.byId(id)
      if (!session) return { succeeded: false, output: 'Its session was deleted.' }
      const { name, status, finished } = session
      const attention = agentNeedOf(session)
      if (isUnderWay(session) || attention?.isPlan) return undefined
      const process = sessions.processOf(id)
      // It is resting, but a queued message is about to wake it.
      if (process && (process.reports || !process.ready) && messages.table.latestWaking(id)) return undefined
      if (attention && attention.kind !== 'question') return { succeeded: false, output: `${name}: ${attention.text}` }
      const output = sessions.fullReplyOf(id) ?? `${name} is ${status}, and gave no reply.`
      return { succeeded: finished || status !== 'stopped', output }
    })

  async function scenario(
    trigger: Trigger,
    firing: Firing,
    values: TemplateValues,
    chain: Chain,
  ): Promise<ActionResult> {
    const { scenario: written = '', prompt: goal, agent, permissions } = trigger.action
    const source = expandHome(written)
    if (source.includes('/') && !isAbsolute(source))
      throw new SennitError('invalid-input', `The path of a scenario starts with / or ~/: ${written}.`)
    const [repo, session] = [await repoOf(trigger, firing), firing.session?.id]
    const input = { source, goal: goal && fill(goal, values), repo, session, agent, permissions }
    const { name, members } = await causes.duringStart(chain, () =>
      scenarios.start(input, USER, { trigger: trigger.name }),
    )
    return { succeeded: true, output: `Started ${name}: ${members.map((member) => member.name).join(', ')}.` }
  }

  /** A failure that would otherwise reach nobody goes to the user. `record` commits with the messages, or not at all. */
  async function deliver(
    { name, action, watch }: Trigger,
    values: TemplateValues,
    { succeeded, output }: ActionResult,
    chain: Chain,
    record: () => void,
  ): Promise<void> {
    const { inbox, topic, store: key, wake = !succeeded } = action.deliver ?? {}
    // Someone stopped the session while its run was under way, and a waking message would undo that.
    const wasStopped = watch && sessions.find(values.session_name ?? '')?.stopReason === 'stopped'
    const isQuiet = !wake || (wasStopped === true && fill(inbox ?? '', values) === values.session_name)
    const message = causes.messageFrom(chain, name, output, isQuiet)
    if (key) {
      const repo = action.repo ? await projects.locate(action.repo) : values.repo || null
      await documents.store.put(repo, fill(key, values), `${output}\n`, message.from)
    }
    const recipients: Recipient[] = []
    try {
      if (inbox || !succeeded) recipients.push(messages.recipient(fill(inbox ?? 'user', values)))
    } finally {
      // The topic gets the message even if there is no such inbox.
      await messages.send(message, recipients, { topic: topic && fill(topic, values), alongside: record })
    }
  }

  return {
    command,
    /** A trigger prompts one at a time, or two firings would both find that there is no session to reuse. */
    prompt: (trigger: Trigger, firing: Firing, values: TemplateValues, chain: Chain) =>
      inOrder(trigger.name, () => prompt(trigger, firing, values, chain)),
    replyOf,
    scenario,
    deliver,
  }
}
