import { FileDigit, FileQuestionMark, FileX, Undo2 } from 'lucide-react'
import type { FileDiff, Hunk } from '../../../shared/contract/changes'
import type { Session } from '../../../shared/session'
import { useEngineState } from '../../engine/store'
import { IconButton } from '../../ui/button'
import { spellOutHidden } from '../../ui/hidden-characters'
import { EmptyState, Loading } from '../../ui/layout'
import { attempt } from '../../ui/toasts'
import { findWorktree } from '../worktrees/worktree-state'
import type { DiffLayout, Scope } from './changes-state'
import type { Lines } from './commented-lines'
import { DiffViewer } from './diff-viewer'
import { discard } from './going-back'
import { ImageView } from './image-view'
import { useViewed } from './looks'
import { editComments, useReviewDraft } from './review-draft'
import { isImage, useVersions, type ListedFile } from './use-changes'

function whyNoLines({ before, after, hunks }: FileDiff, { kind }: ListedFile): string {
  if (before !== after) return 'Only its line ends changed.'
  return before && hunks.length > 0 ? 'Only its encoding changed.' : `It was ${kind}.`
}

interface FileViewProps {
  session: Session
  scope?: Scope
  file: ListedFile
  layout: DiffLayout
}

export function FileView({ session, scope = {}, file, layout }: FileViewProps) {
  const { worktreeId, path, oldPath } = file
  const { text, images, error } = useVersions(session, file, scope)
  const { isViewed, setViewed } = useViewed(session)
  const folder = useEngineState((state) => findWorktree(state, worktreeId)?.path)
  const isOwn = worktreeId === session.worktreeId
  const name = isOwn ? path : `${folder}/${path}`
  const isAgainstBase = !scope.checkpoint && !scope.since
  const mayDiscard = isAgainstBase && !session.mirrorOf
  const commented = useReviewDraft(session.id).comments.filter((comment) => comment.file === name)
  const begin = (lines: Lines) =>
    editComments(session.id, (comments) => [
      ...comments.filter((comment) => comment.text.trim()),
      { ...lines, id: crypto.randomUUID(), file: name, text: '', ...(!isOwn && { included: { worktreeId, path } }) },
    ])

  function body() {
    if (file.binary && !isImage(file))
      return <EmptyState icon={FileDigit} title="Binary file" text={`It was ${file.kind}.`} />
    if (error) return <EmptyState icon={FileX} title="This file cannot be shown" text={error} />
    if (images) return <ImageView {...images} />
    if (!text) return <Loading>Loading…</Loading>
    if (text.before.replaceAll('\r\n', '\n') === text.after.replaceAll('\r\n', '\n'))
      return <EmptyState icon={FileQuestionMark} title="No lines to show" text={whyNoLines(text, file)} />
    // The list can be newer than the lines on screen, so a hunk goes by the version of those.
    const discardHunk = (hunk: Hunk) => attempt(() => discard(session, { ...file, version: text.version }, hunk))
    const onDiscard = mayDiscard && text.before && text.after ? discardHunk : undefined
    return (
      <DiffViewer
        path={path}
        file={text}
        layout={layout}
        commented={commented}
        onComment={begin}
        onDiscard={onDiscard}
      />
    )
  }

  return (
    <>
      <p className="flex h-8 shrink-0 items-center gap-3 border-b pr-1.5 pl-3 text-xs">
        <code className="mr-auto truncate select-text">
          {spellOutHidden(oldPath ? `${oldPath} → ${file.label}` : file.label)}
        </code>
        {text?.modeChange && <span className="shrink-0 text-muted">Mode {text.modeChange}</span>}
        {text && (
          <span className="hidden shrink-0 text-muted @4xl:inline">
            To comment, click a line number or press Enter on a line
          </span>
        )}
        {isAgainstBase && (
          <label className="flex shrink-0 items-center gap-1.5">
            <input
              type="checkbox"
              checked={isViewed(file)}
              onChange={({ target }) => setViewed(file, target.checked)}
            />
            Viewed
          </label>
        )}
        {mayDiscard && (
          <IconButton
            icon={Undo2}
            label="Discard the changes to this file"
            onClick={() => attempt(() => discard(session, file))}
          />
        )}
      </p>
      {body()}
    </>
  )
}
