import type { Session } from '../../../shared/session'
import { call } from '../../engine/connection'
import { draftStore } from '../../ui/drafts'
import { showReceipts } from '../messages/receipts'
import { locate, type Lines } from './commented-lines'

export interface Comment extends Lines {
  id: string
  /** The path by which the agent can open the file: relative in its own worktree, absolute in an included one. */
  file: string
  /** The same file as the engine names it, if it is in an included worktree. */
  included?: { worktreeId: string; path: string }
  text: string
}

interface ReviewDraft {
  comments: Comment[]
  commitMessage: string
}

const EMPTY: ReviewDraft = { comments: [], commitMessage: '' }

/** Each session's review draft. It is emptied only once the engine has received what was in it. */
const useDrafts = draftStore<ReviewDraft>('sennit-review')

export const useReviewDraft = (session: string) => useDrafts((drafts) => drafts[session] ?? EMPTY)

export function editDraft(session: string, edit: (draft: ReviewDraft) => Partial<ReviewDraft>): void {
  useDrafts.setState(({ [session]: draft = EMPTY }) => ({ [session]: { ...draft, ...edit(draft) } }))
}

export const editComments = (session: string, edit: (comments: Comment[]) => Comment[]) =>
  editDraft(session, ({ comments }) => ({ comments: edit(comments) }))

const range = (first: number, last: number) => `${first}${last > first ? `-${last}` : ''}`

/** Where a comment was made, in the version that was on screen. */
export const placeOf = ({ file, side, first, last }: Comment) =>
  `${file}:${range(first, last)}${side === 'before' ? ' (removed)' : ''}`

/** The agent gets the line of the file as it is now, whichever version the comment was made on. */
async function inWords({ id: session, worktreeId }: Session, comment: Comment): Promise<string> {
  const { file, side, first, last, code, text, included = { worktreeId, path: file } } = comment
  const present = await call('changes.presentText', { session, ...included })
  const { line, isThere } = present === null ? { line: null, isThere: false } : locate(present, comment)
  const gone = side === 'before' ? 'code that you removed' : 'code that has changed or gone since'
  const place =
    line === null
      ? `${file} (${gone})`
      : isThere
        ? `${file}:${range(line, line + last - first)}`
        : `${file}:${line} (${gone}, from this place)`
  return `${place}\n${code.replaceAll(/^/gm, '> ')}\n${text.trim()}`
}

/** Sends the session's written comments, after a remark if there is one, as one message. Resolves to whether there was any. */
export async function sendReview(session: Session, remark = ''): Promise<boolean> {
  const { comments } = useDrafts.getState()[session.id] ?? EMPTY
  const parts = await Promise.all(comments.filter(({ text }) => text.trim()).map((each) => inWords(session, each)))
  const heading = parts.length > 0 && 'Review comments on your changes. Please address each one.'
  const body = [remark.trim(), heading, ...parts].filter(Boolean).join('\n\n')
  if (!body) return false
  const receipts = await call('message.send', { to: session.id, body })
  // Whatever the user typed while the message was being sent stays.
  editComments(session.id, (now) => now.filter((comment) => !comments.includes(comment)))
  showReceipts(receipts)
  return true
}
