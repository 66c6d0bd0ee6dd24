import { Send, X } from 'lucide-react'
import type { Session } from '../../../shared/session'
import { Button, IconButton } from '../../ui/button'
import { Problem } from '../../ui/text'
import { toast } from '../../ui/toasts'
import { useWork } from '../../ui/use-work'
import { editComments, placeOf, sendReview, useReviewDraft, type Comment } from './review-draft'

/** A comment that has just been added takes the focus. */
function focusIfEmpty(field: HTMLTextAreaElement | null): void {
  if (field?.value === '') field.focus()
}

export function Comments({ session, onSent }: { session: Session; onSent?: () => void }) {
  const { comments } = useReviewDraft(session.id)
  const { busy, problem, start } = useWork()
  if (comments.length === 0) return null
  const written = comments.filter(({ text }) => text.trim())

  const send = async () => (await sendReview(session)) && onSent?.()

  function remove(removed: Comment): void {
    editComments(session.id, (now) => now.filter(({ id }) => id !== removed.id))
    const run = () => editComments(session.id, (now) => [...now, removed])
    if (removed.text.trim()) toast({ text: 'Removed the comment.', action: { title: 'Undo', run } })
  }

  const write = (id: string, text: string) =>
    editComments(session.id, (now) => now.map((comment) => (comment.id === id ? { ...comment, text } : comment)))

  return (
    <section aria-label="Comments" className="flex max-h-[40%] shrink-0 flex-col border-t bg-panel">
      <div className="flex shrink-0 items-center gap-2 px-3 py-2">
        <h2 className="font-semibold">Comments</h2>
        <span className="flex-1 truncate text-xs text-muted">They go to the agent as one message.</span>
        <Button small primary icon={Send} busy={busy} disabled={written.length === 0} onClick={() => start(send)}>
          {written.length > 1 ? `Send ${written.length} comments` : 'Send comment'}
        </Button>
      </div>
      <Problem className="px-3 pb-2">{problem}</Problem>
      <ul className="grid gap-2 overflow-y-auto px-3 pb-3">
        {comments.map((comment) => (
          <li key={comment.id} className="grid min-w-0 gap-1">
            <div className="flex min-w-0 items-center gap-2 text-xs">
              <code className="truncate text-accent">{placeOf(comment)}</code>
              <code className="flex-1 truncate text-muted">{comment.code}</code>
              <IconButton
                icon={X}
                label={`Remove the comment on ${placeOf(comment)}`}
                onClick={() => remove(comment)}
              />
            </div>
            <textarea
              ref={focusIfEmpty}
              aria-label={`Comment on ${placeOf(comment)}`}
              placeholder="What should change here?"
              rows={Math.min(6, Math.max(2, comment.text.split('\n').length))}
              className="resize-none rounded-md border border-edge bg-canvas px-2.5 py-1.5"
              value={comment.text}
              onChange={({ target }) => write(comment.id, target.value)}
              onKeyDown={({ key, metaKey, ctrlKey }) => key === 'Enter' && (metaKey || ctrlKey) && start(send)}
            />
          </li>
        ))}
      </ul>
    </section>
  )
}
