import { FileDiff, FileX, Info, SearchX } from 'lucide-react'
import { useEffect, useState } from 'react'
import { useShallow } from 'zustand/react/shallow'
import { counted } from '../../../shared/counted'
import { leftOutInWords } from '../../../shared/left-out'
import { diffSizeOf } from '../../../shared/project'
import type { Session } from '../../../shared/session'
import { useEngineState } from '../../engine/store'
import { ConflictChips } from '../sessions/landing-chips'
import { hasWords } from '../sessions/search'
import { Button } from '../../ui/button'
import { DiffSize } from '../../ui/diff-size'
import { Input } from '../../ui/fields'
import { Banner, EmptyState, Loading } from '../../ui/layout'
import { Segments } from '../../ui/segments'
import { useLiveChanges } from './use-live-changes'
import { setScope, showFile, useChangesLayout, useChangesShown, type DiffLayout, type Scope } from './changes-state'
import { Comments } from './comments'
import { CommitForm } from './commit-form'
import { FileList } from './file-list'
import { FileView } from './file-view'
import { useLastLook, useViewed } from './looks'
import { useChanges, type ListedFile } from './use-changes'

const LAYOUTS: { value: DiffLayout; label: string }[] = [
  { value: 'unified', label: 'Unified' },
  { value: 'split', label: 'Split' },
]

function Watched({ worktree }: { worktree: string }) {
  useLiveChanges(worktree)
  return null
}

function Files({ session, scope, files }: { session: Session; scope: Scope; files: ListedFile[] }) {
  const layout = useChangesLayout((state) => state.layout)
  const marks = useViewed(session)
  const [filter, setFilter] = useState('')
  const chosen = useChangesShown((shown) => shown[session.id]?.file)
  const matching = files.filter(({ label }) => hasWords(filter, [label]))
  const selected = matching.find(({ key }) => key === chosen) ?? matching[0]
  // Otherwise a new file that sorts first would take the place of the one being read.
  useEffect(() => {
    if (!chosen && selected) showFile(session.id, selected.key)
  })
  return (
    <div className="flex min-h-0 flex-1 flex-col @2xl:flex-row">
      <div className="flex max-h-44 shrink-0 flex-col border-b @2xl:max-h-none @2xl:w-60 @2xl:border-r @2xl:border-b-0">
        <Input
          type="search"
          aria-label="Filter files"
          placeholder="Filter files"
          className="m-1.5 shrink-0"
          value={filter}
          onChange={({ target }) => setFilter(target.value)}
        />
        <FileList
          files={matching}
          selected={selected}
          marks={scope.checkpoint || scope.since ? undefined : marks}
          onSelect={(key) => showFile(session.id, key)}
        />
      </div>
      <div className="flex min-h-0 min-w-0 flex-1 flex-col">
        {selected ? (
          <FileView key={selected.key} session={session} scope={scope} file={selected} layout={layout} />
        ) : (
          <EmptyState icon={SearchX} title="No file matches" text="Try fewer letters." />
        )}
      </div>
    </div>
  )
}

interface ChangesViewProps {
  session: Session
  /** Given by the review queue, which goes on to the next session then, and does its own committing. */
  onCommented?: () => void
}

export function ChangesView({ session, onCommented }: ChangesViewProps) {
  const { id, worktreeId } = session
  const scope = useChangesShown(useShallow((shown) => ({ checkpoint: shown[id]?.checkpoint, since: shown[id]?.since })))
  const { checkpoint, since } = scope
  const lastLook = useLastLook(session)
  const { isViewed } = useViewed(session)
  const layout = useChangesLayout((state) => state.layout)
  const group = useEngineState(
    useShallow(({ worktrees }) =>
      worktrees.flatMap((each) => ([each.id, each.includedIn].includes(worktreeId) ? each.id : [])),
    ),
  )
  const { repos, files, error } = useChanges(session, scope)
  const viewed = checkpoint || since ? 0 : files.filter(isViewed).length
  const leftOut = repos?.flatMap((repo) => repo.leftOut) ?? []
  const where = checkpoint
    ? `in checkpoint ${checkpoint}`
    : since
      ? 'since your last look'
      : `against ${repos?.[0]?.base}`

  function body() {
    if (error) return <EmptyState icon={FileX} title="The changes could not be read" text={error} />
    if (!repos) return <Loading>Comparing…</Loading>
    if (files.length > 0) return <Files session={session} scope={scope} files={files} />
    const text = checkpoint ? 'Nothing changed since the checkpoint before.' : 'Edits appear here as they are made.'
    return <EmptyState icon={FileDiff} title="No changes" text={text} />
  }

  return (
    <section aria-label="Changes" data-pane className="@container flex min-h-0 min-w-0 flex-1 flex-col">
      {group.map((worktree) => (
        <Watched key={worktree} worktree={worktree} />
      ))}
      <div className="flex h-10.5 shrink-0 items-center gap-2 border-b px-3">
        <p className="flex min-w-0 flex-1 items-center gap-2 overflow-hidden text-xs text-muted">
          <span className="truncate">
            {repos && `${counted(files.length, 'file')} ${where}${viewed > 0 ? `, ${viewed} viewed` : ''}`}
          </span>
          {files.length > 0 && <DiffSize {...diffSizeOf(files)} />}
        </p>
        {checkpoint || since ? (
          <Button small onClick={() => setScope(session)}>
            All changes
          </Button>
        ) : (
          lastLook && (
            <Button small onClick={() => setScope(session, { since: lastLook })}>
              Since last look
            </Button>
          )
        )}
        <Segments
          label="Diff layout"
          value={layout}
          options={LAYOUTS}
          onChange={(chosen) => useChangesLayout.setState({ layout: chosen })}
        />
      </div>
      <div className="grid shrink-0 gap-1 border-b px-3 py-1.5 empty:hidden">
        <ConflictChips session={session} />
      </div>
      {leftOut.length > 0 && (
        <Banner
          icon={Info}
          title={checkpoint ? 'Not in this checkpoint' : 'Not shown, and left out of a commit'}
          text={leftOutInWords(leftOut)}
        />
      )}
      {body()}
      <Comments session={session} onSent={onCommented} />
      {!onCommented && repos?.some(({ uncommitted }) => uncommitted) && <CommitForm session={session} />}
    </section>
  )
}
