import { useMemo, useState } from 'react'
import type { SennitEvent } from '../../shared/events'
import { MarkdownEditor } from '../editor/markdown-editor'
import { useDraft } from '../editor/use-draft'
import { call } from '../engine/connection'
import { useAnswer } from '../engine/use-answer'
import { Age } from '../ui/age'
import { Button } from '../ui/button'
import { Loading } from '../ui/layout'
import { Problem } from '../ui/text'
import { NotesHistory } from './notes-history'

export function NotesEditor({ worktree }: { worktree: string }) {
  const [showsHistory, setShowsHistory] = useState(false)
  const outdates = (event: SennitEvent) => event.type === 'note:changed' && event.worktreeId === worktree
  const { base, text, status, problem, edit } = useDraft(
    {
      key: `notes/${worktree}`,
      load: () => call('notes.get', { worktree, peek: true }),
      save: (edited, version) => call('notes.write', { worktree, text: edited, version }),
    },
    outdates,
  )
  const { value: note } = useAnswer(
    'notes.get',
    useMemo(() => ({ worktree, peek: true }), [worktree]),
    outdates,
  )

  if (showsHistory) return <NotesHistory worktree={worktree} onRestore={edit} onClose={() => setShowsHistory(false)} />
  return (
    <>
      {base && (
        <MarkdownEditor
          label="Notes"
          text={text}
          hint="Plans and findings. Agents read and write these too."
          onChange={edit}
        />
      )}
      {!base && !problem && <Loading>Loading the notes</Loading>}
      <Problem className="px-3.5 py-2 text-xs">{problem}</Problem>
      <div className="flex h-9 shrink-0 items-center gap-2 border-t pr-2 pl-3.5 text-xs text-muted">
        <output className="flex-1 truncate">
          {base && status}
          {note?.editedAt && (
            <>
              {` · ${note.editedBy === 'user' ? 'you' : note.editedBy} · `}
              <Age since={note.editedAt} />
            </>
          )}
        </output>
        <Button small disabled={!note?.editedAt} onClick={() => setShowsHistory(true)}>
          History
        </Button>
      </div>
    </>
  )
}
