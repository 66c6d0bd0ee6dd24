import type { Message } from '../../shared/contract/messages'
import { agentNeedOf, isUnderWay, type Session } from '../../shared/session'
import { shorten } from '../../shared/shorten'
import { retryWhileDiskFull } from '../platform/disk-full'
import { createLifetime } from '../platform/lifetime'
import { logFailure } from '../platform/log'
import type { Platform } from '../platform/platform'
import { rememberedByKey } from '../platform/remembered'
import type { Sessions } from '../sessions/sessions'
import type { Messages } from './messages'

/** The details of a need arrive just after it, and a rule may answer it meanwhile. */
const SETTLE_MS = 300
/** Most of what a hook can add to a conversation. */
const MOST_REPLY_CHARACTERS = 6000

/** Of a parent's queued messages, for those by which children on other machines have reported. */
const MOST_LOOKED_AT = 1000

type News = 'finished' | 'failed' | 'asks'

/** What a child's parent has been told since the child last went back to work. */
interface Told {
  news: News | null
  /** The child has asked something earlier in this turn. */
  hasAsked?: boolean
  /** The id of the message that told it. */
  message?: number
}

function newsOf(child: Session): News | null {
  const need = agentNeedOf(child)
  if (need) return need.kind === 'error' || need.kind === 'crashed' ? 'failed' : 'asks'
  return child.finished && !isUnderWay(child) ? 'finished' : null
}

type Needs = Pick<Platform, 'db' | 'events'> & {
  sessions: Pick<Sessions, 'all' | 'byId' | 'everywhere' | 'fullReplyOf'>
  messages: Pick<Messages, 'send' | 'markRead' | 'table'>
}

/** Tells a parent, once each time, that a child has finished, failed or asks something. A wait for it counts as told. */
export function reportChildren({ db, events, sessions, messages }: Needs): Disposable {
  const lifetime = createLifetime()
  const told = rememberedByKey<Told>(db, 'told-parent')
  /** For each wait of a parent that is under way, whether it will tell of this child as it is now. */
  const waits = new Set<(child: Session) => boolean>()
  const settling = new Set<string>()

  function wordsFor(child: Session, news: News): string {
    const { id, name } = child
    const { text, detail = '' } = agentNeedOf(child) ?? {}
    const need = shorten(`${text}\n${detail}`.trim(), MOST_REPLY_CHARACTERS / 4)
    if (news === 'failed') return `Your child ${name} has failed: ${need}`
    if (news === 'asks') return `Your child ${name} is waiting for the user, who alone can answer: ${need}`
    const reply = sessions.fullReplyOf(id)
    if (!reply) return `Your child ${name} has finished, and gave no reply.`
    const rest = reply.length > MOST_REPLY_CHARACTERS ? '\nread_conversation gives the rest.' : ''
    return `Your child ${name} has finished. Its reply:\n${shorten(reply, MOST_REPLY_CHARACTERS)}${rest}`
  }

  async function report(id: string): Promise<void> {
    const child = sessions.byId(id)
    const parent = sessions.everywhere.byId(child?.parent ?? '')
    const [news, before] = [child && newsOf(child), told.get(id)]
    if (!child || !parent || parent.isShell || !news || news === before?.news) return
    if ([...waits].some((willTell) => willTell(child))) return
    // A parent that was stopped stays so, and one turn's many requests for permission wake it only once.
    const quiet = parent.status === 'stopped' || (news === 'asks' && before?.hasAsked === true)
    const message = { from: child.name, fromId: id, body: wordsFor(child, news), quiet }
    const now = { news, hasAsked: news === 'asks' }
    const [receipt] = await messages.send(message, [parent], { alongside: () => told.set(id, now) })
    if (told.get(id)?.news === news) told.set(id, { ...now, message: receipt?.id })
  }

  function reportSoon(id: string): void {
    if (settling.has(id)) return
    settling.add(id)
    lifetime.after(SETTLE_MS, () => {
      settling.delete(id)
      retryWhileDiskFull(() => report(id)).catch(logFailure('Telling a parent'))
    })
  }

  function follow(child: Session): void {
    if (!child.parent) return
    const [news, before] = [newsOf(child), told.get(child.id)]
    if (!before || (before.news && !news && child.status === 'running'))
      told.set(child.id, { news: null, hasAsked: before?.hasAsked })
    if (news && news !== before?.news) reportSoon(child.id)
  }

  /** The parent has this child's result in hand, so a message about it would be a second telling. */
  function noteHeard(child: Session, parent: string): void {
    const [news, before] = [newsOf(child), told.get(child.id)]
    if (news && child.machine) {
      const isReport = ({ fromId, body }: Message) =>
        fromId === child.id && body.startsWith(`Your child ${child.name} `)
      messages.markRead(
        parent,
        undefined,
        messages.table
          .queued(parent, MOST_LOOKED_AT)
          .filter(isReport)
          .map(({ id }) => id),
      )
    }
    if (!news || !sessions.byId(child.id)) return
    if (before?.news === news && before.message) messages.markRead(parent, undefined, [before.message])
    told.set(child.id, { news, hasAsked: news === 'asks' })
  }

  events.onLocal(
    'sessions:awaited',
    async ({ by, ids, status, ended }) => {
      const children = ids.filter((id) => sessions.everywhere.byId(id)?.parent === by)
      const willTell = (child: Session) => children.includes(child.id) && child.status === (status ?? child.status)
      waits.add(willTell)
      const heard = await ended
      waits.delete(willTell)
      for (const child of heard.filter(({ id }) => children.includes(id))) noteHeard(child, by)
      children.forEach(reportSoon)
    },
    lifetime,
  )
  events.on((event) => 'session' in event && event.type !== 'session:deleted' && follow(event.session), lifetime)
  events.consume('child-reports', ['trash:erased'], ({ sessionId }) => sessionId && told.delete(sessionId), lifetime)
  for (const child of sessions.all().filter(({ parent }) => parent)) {
    // What a child did before an upgrade from 0.1.0 is no news.
    if (!told.get(child.id)) told.set(child.id, { news: newsOf(child) })
    follow(child)
  }
  return lifetime
}
