import { stat } from 'node:fs/promises'
import { join } from 'node:path'
import { explain, hasCode } from '../../shared/errors'
import { isBusy, type Session } from '../../shared/session'
import type { Agents } from '../agents/catalog'
import { appendRecords } from '../agents/launch-file'
import type { FormatName } from '../agents/transcripts/format'
import type { ReportedRecord } from '../agents/transcripts/reported'
import { writeInBackground } from '../platform/disk-full'
import { newId } from '../platform/ids'
import { keyedQueue } from '../platform/keyed-queue'
import type { Lifetime } from '../platform/lifetime'
import { logFailure } from '../platform/log'
import { privateFolder } from '../platform/paths'
import type { Platform } from '../platform/platform'
import { records } from '../platform/records'
import { settler } from '../platform/settler'
import type { Sessions } from '../sessions/sessions'
import type { Trash } from '../sessions/trash/trash'
import type { Archive } from './archive/archive'
import { TAGS } from './archive/schema'

/** Whoever reads or searches has the latest fetched first, so the rest can be gathered at leisure. */
const GATHER_MS = 10_000

/** A file that holds a part of a session's conversation. It has several after `/clear` or a change of agent. */
interface Transcript {
  id: string
  sessionId: string
  path: string
  agent: string
  /** Those that version 0.1.0 knew have none, and are in the format of their agent. */
  format?: FormatName
  /** It is of a conversation from outside Sennit, which may go on there. */
  isOutside?: boolean
  /** It is a copy that came from another machine, so all of it is the session's. */
  isCarried?: boolean
}

export type CollectorNeeds = Pick<Platform, 'db' | 'events' | 'paths'> & {
  agents: Agents
  sessions: Pick<
    Sessions,
    'all' | 'byId' | 'awaitsSetup' | 'processOf' | 'transcriptOf' | 'sourceTranscriptsOf' | 'fullReplyOf'
  >
  trash: Trash
}

export type Collector = ReturnType<typeof createCollector>

/** Keeps the archive in step with the transcripts of all sessions, and erases a session's part with that session. */
export function createCollector(needs: CollectorNeeds & { archive: Archive }, lifetime: Lifetime) {
  const { db, events, paths, agents, sessions, trash, archive } = needs
  const table = records<Transcript>(db, 'transcripts')
  const transcriptsOf = table.where('sessionId = ?')
  const inOrder = keyedQueue()
  /** The sessions that may have said more. */
  const due = settler(lifetime, GATHER_MS, (id) => catchUp(id).catch(logFailure('Reading a conversation')))
  const noteStir = (id: string) => void due.stir(id)
  /** The sessions in a turn. They add to their transcripts without always announcing it. */
  const working = new Set<string>()
  let backlog: Promise<void> | undefined

  const sessionOf = (id: string): Session | undefined =>
    sessions.byId(id) ?? trash.entries.byId(id)?.session ?? undefined
  const everySession = (): Session[] => [
    ...trash.entries.all().flatMap(({ session }) => session ?? []),
    ...sessions.all(),
  ]

  function register(
    { id: sessionId, agent }: Session,
    path: string,
    more: Pick<Transcript, 'format' | 'isOutside' | 'isCarried'>,
  ): void {
    const id = `${sessionId} ${path}`
    if (!table.get(id)) table.put({ id, sessionId, path, agent, ...more })
  }

  async function collect(id: string): Promise<void> {
    const session = sessionOf(id)
    const transcripts = transcriptsOf(id)
    if (!session || (transcripts.length === 0 && !session.forkOf)) return
    const { projectId, forkOf, worktreePath: cwd, createdAt } = session
    const scope = [TAGS.open, TAGS.kind('conversation'), TAGS.session(id), TAGS.project(projectId ?? '')].join(' ')
    const stamps = archive.stampsOf(id)
    if (forkOf !== null && !stamps.has(forkOf)) {
      await catchUp(forkOf)
      await archive.write('copyHistory', { owner: id, scope, from: forkOf, until: createdAt })
    }
    const files = await Promise.all(
      transcripts.map(async (transcript) => {
        // An agent writes its transcript late, and clears old ones away.
        const stats = await stat(transcript.path).catch((error: unknown) =>
          hasCode(error, 'ENOENT') ? null : Promise.reject(error),
        )
        if (!stats?.isFile() || (transcript.isOutside && stamps.get(transcript.path))) return []
        return {
          ...transcript,
          changedAt: transcript.isOutside ? 0 : stats.mtimeMs,
          stamp: `${stats.size} ${stats.mtimeMs}`,
        }
      }),
    )
    const changed = files.flat().filter(({ path, stamp }) => stamps.get(path) !== stamp)
    for (const { path, stamp, agent, isOutside, ...rest } of changed.toSorted((a, b) => a.changedAt - b.changedAt)) {
      const format = rest.format ?? agents.find(agent)?.transcripts
      const until = isOutside && !rest.isCarried ? createdAt : undefined
      if (format) await archive.write('readTranscript', { owner: id, scope, path, stamp, format, agent, cwd, until })
    }
  }

  const catchUp = (id: string): Promise<void> => inOrder(id, () => collect(id))
  /** Resolves to why a conversation could not be read, if it could not. */
  const problemOf = (id: string) =>
    catchUp(id).then(
      () => null,
      (error: unknown) => `The conversation of ${sessionOf(id)?.name} could not be read to its end: ${explain(error)}`,
    )

  function follow(id: string): void {
    const session = sessions.byId(id)
    const format = session && agents.find(session.agent)?.transcripts
    if (!session || !format) return
    const [sources, own] = [session.forkOf ? [] : sessions.sourceTranscriptsOf(id), sessions.transcriptOf(id)]
    for (const { path, isCarried } of sources) register(session, path, { format, isOutside: true, isCarried })
    if (own) register(session, own, { format })
    noteStir(id)
  }

  /** Its agent has no transcript that Sennit can read, so its prompts and replies are written down here. */
  const isReported = ({ isShell, agent }: Session) => !isShell && !agents.find(agent)?.transcripts

  function report(session: Session | undefined, said: Omit<ReportedRecord, 'key'>): void {
    if (!session || !isReported(session) || !said.text.trim()) return
    // A session can go from one such agent to another.
    const path = join(paths.sessions, session.id, `said-${encodeURIComponent(session.agent)}.jsonl`)
    const record = { key: newId(), at: Date.now(), ...said }
    writeInBackground('Writing down a conversation', () => {
      if (!sessionOf(session.id)) return
      privateFolder(join(path, '..'))
      register(session, path, { format: 'reported' })
      appendRecords(path, [record])
      noteStir(session.id)
    })
  }

  /** All that was said while no engine ran, or before this version. A file that has not changed is not opened. */
  async function readBacklog(): Promise<void> {
    for (const { id } of everySession().toSorted((a, b) => a.changedAt.localeCompare(b.changedAt)))
      if (!lifetime.signal.aborted) await catchUp(id).catch(() => noteStir(id))
  }

  async function erase(id: string): Promise<void> {
    if (transcriptsOf(id).length === 0 && !(archive.exists() && archive.stampsOf(id).size > 0)) return
    // A fork that has not got its copy yet could not get it afterwards.
    for (const fork of due.ids()) if (sessionOf(fork)?.forkOf === id) await problemOf(fork)
    await inOrder(id, async () => {
      if (archive.exists() && archive.stampsOf(id).size > 0) await archive.write('erase', id)
      for (const transcript of transcriptsOf(id)) table.delete(transcript.id)
    })
  }

  events.onLocal('session:hook', ({ session }) => follow(session.id), lifetime)
  events.onLocal('session:prompted', ({ id, text }) => report(sessions.byId(id), { kind: 'prompt', text }), lifetime)
  events.on((event) => {
    if (!('session' in event)) return
    const { id, forkOf, lastReply } = event.session
    follow(id)
    if (event.type === 'session:created' && forkOf) noteStir(id)
    if (isBusy(event.session)) working.add(id)
    else working.delete(id)
    // A session that is resumed is done again, but it has not reported anything yet.
    if (event.type === 'session:done' && sessions.processOf(id)?.ready !== false)
      report(event.session, { kind: 'reply', text: sessions.fullReplyOf(id) ?? lastReply ?? '' })
  }, lifetime)
  events.consume('conversations', ['trash:erased'], ({ sessionId }) => sessionId && erase(sessionId), lifetime)
  for (const session of sessions.all()) {
    if (isBusy(session)) working.add(session.id)
    // Of a session that version 0.1.0 ran, only the first prompt and the last reply are known.
    if (!isReported(session) || transcriptsOf(session.id).length > 0 || sessions.awaitsSetup(session.id)) continue
    report(session, { kind: 'prompt', text: session.prompt ?? '', at: session.createdAt })
    report(session, { kind: 'reply', text: sessions.fullReplyOf(session.id) ?? '', at: session.changedAt })
  }
  lifetime.after(GATHER_MS, () => (backlog ??= readBacklog()))

  return {
    sessionOf,
    catchUp,
    problemOf,
    /** The paths of all transcripts that sessions have written. */
    ownPaths: () => new Set(table.all().flatMap(({ path, isOutside }) => (isOutside ? [] : path))),
    startOver: () => void ((backlog = undefined), lifetime.after(0, () => (backlog ??= readBacklog()))),

    /** Resolves once the archive has all that has been said, to the first problem if there was one. */
    async catchUpAll(): Promise<string | null> {
      const [problems] = await Promise.all([
        Promise.all([...new Set([...due.ids(), ...working])].map(problemOf)),
        (backlog ??= readBacklog()),
      ])
      return problems.find(Boolean) ?? null
    },
  }
}
