import { counted } from '../../../shared/counted'
import { explain, hasCode } from '../../../shared/errors'
import { DEFAULT_CHECK_RETRIES } from '../../../shared/project'
import { awaitsReview, type Session } from '../../../shared/session'
import type { Messages } from '../../messages/messages'
import { createLifetime } from '../../platform/lifetime'
import { logFailure } from '../../platform/log'
import type { Platform } from '../../platform/platform'
import { rememberedByKey } from '../../platform/remembered'
import type { Sessions } from '../../sessions/sessions'
import { repoConfig } from '../../worktrees/repo-config'
import type { Surveys } from '../../worktrees/watch/surveys'
import type { Worktrees } from '../../worktrees/worktrees'
import type { Checks } from './checks'

type Dependencies = Pick<Platform, 'db' | 'events' | 'config'> & {
  worktrees: Worktrees
  surveys: Surveys
  checks: Checks
  sessions: Pick<Sessions, 'all' | 'byId'>
  messages: Pick<Messages, 'notify'>
}

/** In projects that ask for it, checks the files of each turn, and sends a failure back to the agent. */
export function checkAfterTurns({ db, events, config, worktrees, surveys, checks, sessions, messages }: Dependencies) {
  const lifetime = createLifetime()
  /** By session, how many failures in a row have gone back to it. */
  const sentBack = rememberedByKey<number>(db, 'check-retries')
  /** By repository, the last reason given to the user why its check cannot run. */
  const obstacles = new Map<string | null, string>()
  const isDue = (session?: Session): session is Session =>
    session !== undefined && awaitsReview(session) && !session.mirrorOf

  async function checkTurn({ id, name, repo, worktreeId }: Session): Promise<void> {
    const settings = repo && config.lastGood() && repoConfig(config, repo)
    if (!settings || !settings.check_after_turn) return
    const taken = await Promise.all(worktrees.groupOf(worktreeId).map((each) => surveys.take(each.id)))
    const session = sessions.byId(id)
    if (!isDue(session)) return
    // A person may have run the check during the turn.
    const known = checks.outcomeOf(session)
    if (known?.isFollowedUp || taken.every(({ files }) => files.length === 0)) return sentBack.delete(id)
    const result =
      known ??
      (await checks.check(session).catch((error: unknown) => {
        if (hasCode(error, 'cancelled') || obstacles.get(repo) === explain(error)) return
        obstacles.set(repo, explain(error))
        messages.notify('user', `${name} could not be checked after its turn. ${explain(error)}`)
      }))
    // If another turn has begun or ended meanwhile, it is that one's to act on.
    const now = sessions.byId(id)
    if (!result || !isDue(now) || now.changedAt !== session.changedAt) return
    obstacles.delete(repo)
    checks.markFollowedUp(session)
    const [count, most] = [(sentBack.get(id) ?? 0) + 1, settings.check_retries ?? DEFAULT_CHECK_RETRIES]
    if (result.state === 'failed' && count <= most) {
      sentBack.set(id, count)
      return messages.notify(id, `${result.text}\n${result.output}\nPut that right. This is try ${count} of ${most}.`)
    }
    sentBack.delete(id)
    if (result.state === 'failed' && most > 0)
      messages.notify(
        'user',
        `The check of ${name} still fails, after going back to its agent ${counted(most, 'time')}.`,
      )
  }

  const follow = (session: Session) => void checkTurn(session).catch(logFailure(`Checking ${session.name}`))
  events.on((event) => {
    if (event.type === 'session:deleted') sentBack.delete(event.session.id)
    if ((event.type === 'session:done' || event.type === 'session:stopped') && isDue(event.session))
      follow(event.session)
  }, lifetime)
  // A turn may have ended, or its check been cut off, while the engine was away.
  for (const session of sessions.all()) if (isDue(session) && session.unread && !session.check) follow(session)
  return lifetime
}
