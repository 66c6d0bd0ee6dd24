import { closeDialog, useNavigation } from '../../common/navigation'
import { canCheck, LiveCheckOutput, runCheck } from '../../common/sessions/checks'
import { call } from '../../engine/connection'
import { findSession, useEngineState } from '../../engine/store'
import { useAnswer } from '../../engine/use-answer'
import { Button } from '../../ui/button'
import { Dialog, DialogFooter } from '../../ui/dialog'
import { attempt } from '../../ui/toasts'
import { UnapprovedCheck } from './land-parts'

export function CheckDialog() {
  const id = useNavigation(({ subject }) => subject) ?? ''
  const session = useEngineState((state) => findSession(state, id))
  const checks = useAnswer('landing.checks', { session: id }).value ?? []
  if (!session) return null
  const { name, check } = session
  return (
    <Dialog title={`Check of ${name}`} onClose={closeDialog}>
      <div className="grid grid-cols-1 gap-3 p-4 pt-2">
        <p>{check?.text ?? 'Its files have not been checked as they are now.'}</p>
        {check && <LiveCheckOutput key={check.state} session={id} source="check.output" />}
        {checks.map((each) => (
          <UnapprovedCheck key={each.repo} check={each} />
        ))}
      </div>
      <DialogFooter>
        <span className="flex-1 text-xs text-muted">It runs on a copy of its files, and lands nothing.</span>
        {check?.state === 'running' && (
          <Button onClick={() => attempt(() => call('check.cancel', { session: id }))}>Cancel the check</Button>
        )}
        <Button
          primary
          disabled={!canCheck(session) || checks.some(({ obstacle }) => obstacle)}
          onClick={() => attempt(() => runCheck(session))}
        >
          Run the check
        </Button>
      </DialogFooter>
    </Dialog>
  )
}
