import { useState } from 'react'
import { counted } from '../../../shared/counted'
import { isLanding, type Session } from '../../../shared/session'
import { closeDialog, useNavigation } from '../../common/navigation'
import { CheckOutput, LiveCheckOutput } from '../../common/sessions/checks'
import { MessageField, useCommitMessage } from '../../common/sessions/commit-message'
import { useFinish } from '../../common/sessions/finishing'
import { land } from '../../common/sessions/land'
import { cancelLanding, useConflicts } from '../../common/sessions/landing-chips'
import { findSession, useEngineState } from '../../engine/store'
import { useAnswer } from '../../engine/use-answer'
import { Button } from '../../ui/button'
import { Dialog, DialogFooter } from '../../ui/dialog'
import { Key, TextWithCode, Problem } from '../../ui/text'
import { attempt } from '../../ui/toasts'
import { useFormDraft } from '../../ui/use-form-draft'
import { describeBase, PushSwitch, UnapprovedCheck, UnpushedCommits } from './land-parts'
import { LandSeveral } from './land-several'

function LandingProgress({ session }: { session: Session }) {
  return (
    <>
      <div className="grid grid-cols-1 gap-3 p-4 pt-2">
        <p className="text-muted">{session.landing?.text}</p>
        <LiveCheckOutput session={session.id} source="landing.output" />
      </div>
      <DialogFooter>
        {/* This sits away from where Land appears afterwards, so that a late click cannot start another landing. */}
        <div className="flex gap-2">
          <Button onClick={closeDialog}>Let it run</Button>
          <Button className="text-danger" onClick={() => attempt(() => (closeDialog(), cancelLanding(session)))}>
            Cancel landing
          </Button>
        </div>
      </DialogFooter>
    </>
  )
}

function LandForm({ session }: { session: Session }) {
  const { value: status, error } = useAnswer('worktree.status', { worktree: session.worktreeId })
  const { value: checks, error: checksError } = useAnswer('landing.checks', { session: session.id })
  const proposed = useCommitMessage(session)
  const { draft, edit, discard } = useFormDraft(`land ${session.id}`, { message: proposed ?? '' })
  const clashing = useConflicts(session).flatMap(({ worktreeId, files }) => (worktreeId === null ? files : []))
  const [outcome, ...output] = session.landing?.text.split('\n') ?? []
  const isOpen = session.landing?.state !== 'landed'
  const isBlocked = Boolean(error) || checks?.some(({ obstacle }) => obstacle)
  const commits = status?.uncommitted === true || session.includes.length > 0
  const upstream = checks?.[0]?.upstream
  const [pushChoice, setPushChoice] = useState<boolean>()
  const usuallyPushes = useFinish(session) === 'push'
  // Once it has landed, all that can be left to do is the push.
  const push = isOpen
    ? Boolean(upstream) && (pushChoice ?? usuallyPushes)
    : checks?.some(({ unpushed }) => unpushed.length > 0)
  const steps = status?.uncommitted
    ? push
      ? 'Commit, land and push'
      : 'Commit and land'
    : push
      ? 'Land and push'
      : 'Land'
  const isLoading = (!status && !error) || (!checks && !checksError)

  async function submit(): Promise<void> {
    closeDialog()
    const [result] = await land([session], { message: draft.message.trim() || undefined, tree: status?.tree, push })
    if (result?.state === 'landed') discard()
  }

  return (
    <form onSubmit={(event) => (event.preventDefault(), isLoading || attempt(submit))}>
      <div className="grid grid-cols-1 gap-3 p-4 pt-2">
        {isOpen && (
          <p className="text-muted">
            <TextWithCode>
              {status
                ? `Merges ${counted(status.files.length, 'changed file')} into \`${status.base}\`. ${checks ? describeBase(checks) : ''}`
                : 'Looking at its changes…'}
            </TextWithCode>
          </p>
        )}
        {outcome && (
          <p className="wrap-anywhere select-text">
            <TextWithCode>{outcome}</TextWithCode>
          </p>
        )}
        {output.length > 0 && <CheckOutput>{output.join('\n')}</CheckOutput>}
        {checks?.map((check) => (isOpen || push) && <UnapprovedCheck key={check.repo} check={check} />)}
        {isOpen && commits && (
          <MessageField
            label="Commit its outstanding edits as"
            value={draft.message}
            onChange={(message) => edit({ message })}
          />
        )}
        {push && checks && <UnpushedCommits checks={checks} />}
        <Problem>
          {error ??
            checksError ??
            (clashing.length > 0
              ? `It conflicts with its base in ${clashing.join(', ')}, so landing would send it back to its agent.`
              : null)}
        </Problem>
      </div>
      <DialogFooter>
        {isOpen && upstream ? (
          <PushSwitch
            label={`Push to ${upstream} afterwards`}
            checked={push === true}
            onCheckedChange={setPushChoice}
          />
        ) : (
          <span className="text-xs text-muted">{isOpen && !isLoading && 'Nothing is pushed.'}</span>
        )}
        <Button primary type="submit" busy={isLoading} disabled={isBlocked || (!isOpen && !push)}>
          {!isOpen && push ? 'Push' : steps} <Key>↵</Key>
        </Button>
      </DialogFooter>
    </form>
  )
}

export function LandDialog() {
  const id = useNavigation(({ subject }) => subject)
  const session = useEngineState((state) => findSession(state, id))
  if (id?.includes(' ')) return <LandSeveral ids={id.split(' ')} />
  if (!session) return null
  return (
    <Dialog title={`Land ${session.name}`} onClose={closeDialog}>
      {isLanding(session) ? <LandingProgress session={session} /> : <LandForm session={session} />}
    </Dialog>
  )
}
