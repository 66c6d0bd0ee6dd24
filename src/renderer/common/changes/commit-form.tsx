import { GitCommitHorizontal, ListChecks } from 'lucide-react'
import { useState } from 'react'
import { remarksOnCommits } from '../../../shared/committed'
import { counted } from '../../../shared/counted'
import type { Session } from '../../../shared/session'
import { PromptField } from '../form-dialog'
import { useCommitMessage } from '../sessions/commit-message'
import { call } from '../../engine/connection'
import { useAnswer } from '../../engine/use-answer'
import { Button, IconButton } from '../../ui/button'
import { spellOutHidden } from '../../ui/hidden-characters'
import { LongList } from '../../ui/long-list'
import { Problem } from '../../ui/text'
import { toast } from '../../ui/toasts'
import { useWork } from '../../ui/use-work'
import { editDraft, useReviewDraft } from './review-draft'

const MOST_ROWS = 4

export function CommitForm({ session }: { session: Session }) {
  const { commitMessage: typed } = useReviewDraft(session.id)
  const proposed = useCommitMessage(session)
  // An emptied field stays empty, for writing a message of one's own.
  const [isEmptied, setIsEmptied] = useState(false)
  const message = typed || (isEmptied ? '' : (proposed ?? ''))
  const { busy, problem, start } = useWork()
  /** Null while all is to be committed. */
  const [ticked, setTicked] = useState<string[] | null>(null)
  const { value: files = [], error } = useAnswer('changes.uncommitted', ticked && { session: session.id }, {
    outdatedBy: (event) => event.type === 'changes:changed' && event.worktreeId === session.worktreeId,
  })
  const paths = ticked?.filter((each) => files.some(({ path }) => path === each))
  const isReady = message.trim() !== '' && paths?.length !== 0
  const write = (commitMessage: string) => editDraft(session.id, () => ({ commitMessage }))

  async function commit(): Promise<void> {
    const commits = await call('changes.commit', { session: session.id, message, paths })
    write('')
    setIsEmptied(false)
    setTicked(null)
    const made = commits.map((each) => `${each.commit.slice(0, 7)} in ${each.repo}`).join(', ')
    toast({ text: [`Committed ${made}.`, ...remarksOnCommits(commits)].join(' ') })
  }

  return (
    <form
      className="shrink-0 border-t px-3 py-2"
      onSubmit={(event) => (event.preventDefault(), isReady && start(commit))}
    >
      <Problem className="max-h-32 overflow-y-auto pb-2">{problem ?? error}</Problem>
      {ticked && (
        <ul aria-label="Uncommitted files" className="mb-2 max-h-32 overflow-y-auto text-xs">
          <LongList as="li" items={files} keyOf={({ path }) => path} itemHeight={24}>
            {({ path }) => (
              <label className="flex h-6 items-center gap-2">
                <input
                  type="checkbox"
                  checked={ticked.includes(path)}
                  onChange={({ target }) =>
                    setTicked(target.checked ? [...ticked, path] : ticked.filter((each) => each !== path))
                  }
                />
                <span className="truncate">{spellOutHidden(path)}</span>
              </label>
            )}
          </LongList>
        </ul>
      )}
      <div className="flex items-end gap-2">
        <PromptField
          aria-label="Commit message"
          placeholder={ticked ? 'Message for the chosen files' : 'Message for all that is uncommitted'}
          rows={Math.min(message.split('\n').length, MOST_ROWS)}
          className="min-w-0 flex-1 resize-none rounded-md border border-edge bg-canvas px-2.5 py-1"
          value={message}
          onChange={({ target }) => (write(target.value), setIsEmptied(!target.value))}
        />
        <IconButton
          icon={ListChecks}
          label="Choose files"
          aria-pressed={ticked !== null}
          className="mb-0.75 aria-pressed:bg-raised"
          onClick={() => setTicked(ticked ? null : [])}
        />
        <Button type="submit" icon={GitCommitHorizontal} busy={busy} disabled={!isReady}>
          Commit{paths && ` ${counted(paths.length, 'file')}`}
        </Button>
      </div>
    </form>
  )
}
