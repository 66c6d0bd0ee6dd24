import { History, Undo2 } from 'lucide-react'
import { leftOutInWords } from '../../../shared/left-out'
import type { Session } from '../../../shared/session'
import { goBack } from '../../common/changes/going-back'
import { useCheckpoints } from '../../common/changes/looks'
import { Reply } from '../../common/sessions/reply'
import { Age } from '../../ui/age'
import { IconButton } from '../../ui/button'
import { DiffSize } from '../../ui/diff-size'
import { EmptyState, Loading } from '../../ui/layout'
import { LongList } from '../../ui/long-list'
import { attempt } from '../../ui/toasts'
import { showChanges, useChangesShown } from '../../common/changes/changes-state'

export function Timeline({ session }: { session: Session }) {
  const shown = useChangesShown((all) => all[session.id]?.checkpoint)
  const { value: checkpoints, error } = useCheckpoints(session)
  if (error) return <EmptyState icon={History} title="The timeline could not be read" text={error} />
  if (!checkpoints) return <Loading>Loading…</Loading>
  if (checkpoints.length === 0)
    return (
      <EmptyState
        icon={History}
        title="No checkpoints yet"
        text="Each turn that changes files leaves one to go back to."
      />
    )
  return (
    <ol aria-label="Checkpoints" className="min-h-0 overflow-y-auto px-2 pb-2">
      <LongList items={checkpoints} as="li" keyOf={({ number }) => number} itemHeight={52}>
        {({ number, title, by, changes, leftOut, createdAt }) => (
          <div className="flex items-center rounded-md pr-1.5 hover:bg-card has-aria-[current=true]:bg-raised">
            <button
              aria-current={number === shown}
              className="flex min-w-0 flex-1 gap-2.5 rounded-md p-2 text-left"
              onClick={() => showChanges(session, number)}
            >
              <span className="grid h-5 min-w-5 shrink-0 place-items-center rounded-full border border-edge px-1 text-xs text-muted">
                {number}
              </span>
              <span className="grid min-w-0 gap-0.5">
                <span className="line-clamp-2 wrap-anywhere">
                  <Reply>{title}</Reply>
                </span>
                <span className="flex gap-2 text-xs text-muted">
                  <Age since={createdAt} />
                  {by !== session.name && <span className="truncate">{by}</span>}
                  {changes.files > 0 && <DiffSize {...changes} />}
                  {leftOut.length > 0 && (
                    <span className="truncate" title={leftOutInWords(leftOut)}>
                      {leftOut.length} left out
                    </span>
                  )}
                </span>
              </span>
            </button>
            <IconButton
              icon={Undo2}
              label={`Go back to checkpoint ${number}`}
              onClick={() => attempt(() => goBack(session, number))}
            />
          </div>
        )}
      </LongList>
    </ol>
  )
}
