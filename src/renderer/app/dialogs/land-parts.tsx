import type { BaseCheck } from '../../../shared/contract/landing'
import { counted } from '../../../shared/counted'
import { namesInWords } from '../../../shared/left-out'
import { TEXT_BOX } from '../../common/sessions/checks'
import { call } from '../../engine/connection'
import { askAfresh } from '../../engine/use-answer'
import { Button } from '../../ui/button'
import { Switch } from '../../ui/fields'
import { spellOutHidden } from '../../ui/hidden-characters'
import { Problem } from '../../ui/text'
import { attempt } from '../../ui/toasts'

/** Asks to approve the base's sennit.toml, which names the check. That version may be in no checkout. */
export function UnapprovedCheck({ check: { repo, source, obstacle: file } }: { check: BaseCheck }) {
  if (!file) return null
  if (file.problem) return <Problem>{file.problem}</Problem>
  const approve = () =>
    call('project.trust', { repo, branch: source, hash: file.hash }).finally(() => askAfresh('landing.checks'))
  return (
    <>
      <p className="wrap-anywhere">
        <code>{spellOutHidden(file.path)}</code> needs your approval. Its commands run as you.
      </p>
      {/* The text has no scroll box of its own, so the user passes its last line to reach the button. */}
      <pre className={TEXT_BOX}>{spellOutHidden(file.content)}</pre>
      <Button className="justify-self-end" onClick={() => attempt(approve)}>
        Approve
      </Button>
    </>
  )
}

/** Sentences on whose branch the base is, and on what has to pass. */
export function describeBase(checks: BaseCheck[]): string {
  const host = checks[0]?.session
  return `${host ? `That is the branch of session ${host}, which still has to land itself. ` : ''}${describeChecks(checks)}`
}

function describeChecks(checks: BaseCheck[]): string {
  if (checks.some(({ obstacle }) => obstacle)) return ''
  const commands = checks.flatMap(({ check }) => (check ? `\`${check.replace(/\n.*/s, ' …')}\`` : []))
  if (commands.length === 0) return 'No check is in force for this project.'
  return `The base moves only if ${commands.join(' and ')} ${commands.length > 1 ? 'pass' : 'passes'} on the merged result.`
}

/** What a push of these bases would publish that they already hold. */
export function UnpushedCommits({ checks }: { checks: BaseCheck[] }) {
  return checks.map(
    ({ repo, base, upstream, unpushed }) =>
      unpushed.length > 0 && (
        <p key={repo} className="wrap-anywhere">
          Your {base} has {counted(unpushed.length, 'commit')} that {upstream} lacks, which the push also publishes:{' '}
          {namesInWords(unpushed.map((subject) => `“${subject}”`))}.
        </p>
      ),
  )
}

export function PushSwitch({
  label,
  ...props
}: {
  label: string
  checked: boolean
  onCheckedChange: (on: boolean) => void
}) {
  return (
    <label className="flex min-w-0 items-center gap-2 *:first:shrink-0">
      <Switch {...props} />
      <span className="truncate">{label}</span>
    </label>
  )
}
