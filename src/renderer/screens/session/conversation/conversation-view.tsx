import { useCallback } from 'react'
import { agentNeedOf, type Session } from '../../../../shared/session'
import { TextComposer } from '../../../common/messages/composer'
import { showChanges } from '../../../common/changes/changes-state'
import { Request } from '../../../common/sessions/request'
import { resume } from '../../../common/sessions/session-actions'
import { selectTab } from '../../../common/sessions/view-state'
import { call } from '../../../engine/connection'
import { Button, Spinner } from '../../../ui/button'
import { EntryList } from './entry-list'

/** Only sending wakes or resumes the agent. Reading never does. */
async function reply(session: Session, text: string): Promise<void> {
  if (session.status === 'stopped') await resume(session)
  await call('session.type', { session: session.id, text })
}

export function ConversationView({ session }: { session: Session }) {
  const { id, status, activity } = session
  const need = agentNeedOf(session)
  const isAsking = need !== null && (status === 'waiting' || need.answerable)
  const showCheckpoint = useCallback((number: number) => showChanges({ id }, number), [id])
  return (
    <>
      <EntryList session={id} isLive onCheckpoint={showCheckpoint} />
      {status === 'running' && (
        <p className="mx-auto flex w-full max-w-3xl shrink-0 items-center gap-2 px-5 pb-2 text-xs text-muted">
          <Spinner />
          <span className="truncate">{activity ?? 'Working'}</span>
        </p>
      )}
      {isAsking ? (
        <div className="grid shrink-0 grid-cols-1 gap-1.5 border-t p-3 wrap-anywhere">
          <Request session={session} attention={need} />
          {!need.answerable && (
            <Button small className="justify-self-start" onClick={() => selectTab(id, null)}>
              Answer in the terminal
            </Button>
          )}
        </div>
      ) : (
        <TextComposer
          label="Reply"
          hint={status === 'stopped' ? 'Reply, which resumes it…' : 'Reply…'}
          draftKey={`reply ${id}`}
          onSend={(text) => reply(session, text)}
        />
      )}
    </>
  )
}
