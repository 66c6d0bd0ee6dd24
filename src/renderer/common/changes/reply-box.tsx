// oxlint-disable jsx-a11y/no-static-element-interactions, jsx-a11y/click-events-have-key-events -- the click handler only keeps a card from opening
import type { KeyboardEvent } from 'react'
import type { Session } from '../../../shared/session'
import { useDraft } from '../../ui/drafts'
import { guardAgainstStrayTyping } from '../../ui/plain-key'
import { Problem } from '../../ui/text'
import { useWork } from '../../ui/use-work'
import { sendReview } from './review-draft'

const MOST_ROWS = 5

export const replyBoxOf = ({ id }: Session) => `[data-reply="${CSS.escape(id)}"]`

interface ReplyBoxProps {
  session: Session
  hint: string
  onSent?: () => void
  onLeave: () => void
}

/** Sends a finished session a message, along with any comments that have been written on its lines. */
export function ReplyBox({ session, hint, onSent, onLeave }: ReplyBoxProps) {
  const [text, setText] = useDraft(`reply ${session.id}`)
  const { busy, problem, start } = useWork()

  async function send(field: HTMLElement): Promise<void> {
    if (!(await sendReview(session, text))) return
    setText('')
    // Nobody is typing any more, so the keys that follow are commands.
    field.blur()
    onSent?.()
  }

  function onKeyDown(event: KeyboardEvent<HTMLElement>): void {
    if (event.key === 'Escape') onLeave()
    if (event.key !== 'Enter' || event.shiftKey || event.nativeEvent.isComposing) return
    event.preventDefault()
    start(() => send(event.currentTarget))
  }

  return (
    <div className="grid grid-cols-1 gap-1" onClick={(event) => event.stopPropagation()}>
      <textarea
        ref={guardAgainstStrayTyping}
        data-reply={session.id}
        readOnly={busy}
        aria-label={`Reply to ${session.name}`}
        placeholder={hint}
        rows={Math.min(text.split('\n').length, MOST_ROWS)}
        value={text}
        className="resize-none rounded-md border border-edge bg-canvas px-2 py-1 text-xs"
        onChange={({ target }) => setText(target.value)}
        onKeyDown={onKeyDown}
      />
      <Problem className="text-xs">{problem}</Problem>
    </div>
  )
}
