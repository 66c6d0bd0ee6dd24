import { useLayoutEffect, useRef, type ComponentProps } from 'react'
import type { Output } from '../../../shared/contract'
import type { ProjectSettings as Settings } from '../../../shared/config-schema'
import { namesInWords } from '../../../shared/left-out'
import { DEFAULT_CHECK_RETRIES, SCRIPT_KEYS, type Project, type ProjectCommands } from '../../../shared/project'
import { FormDialog } from '../../common/form-dialog'
import { closeAfter, closeDialog, useNavigation } from '../../common/navigation'
import { call } from '../../engine/connection'
import { useEngineState } from '../../engine/store'
import { useAnswer } from '../../engine/use-answer'
import { Dialog } from '../../ui/dialog'
import { Field, SelectField, SwitchField, TextField } from '../../ui/fields'
import { spellOutHidden } from '../../ui/hidden-characters'
import { Pending } from '../../ui/layout'
import { Problem } from '../../ui/text'
import { useFormDraft } from '../../ui/use-form-draft'

const LABELS = {
  copy: 'Copy: ignored files that each worktree gets, one pattern a line',
  prepare: 'Prepare: the part of set-up that needs only tracked files',
  setup: 'Set up: runs in each new worktree, before its agent',
  run: 'Run: starts the project',
  check: 'Check: must pass before work lands',
  teardown: 'Tear down: runs before a worktree goes to the trash',
}
const FINISHES = [
  { value: '', label: 'Automatic' },
  { value: 'land', label: 'Land' },
  { value: 'push', label: 'Land and push' },
  { value: 'pr', label: 'Pull request' },
] satisfies { value: Settings['finish'] | ''; label: string }[]

const fieldsOf = ({ copy, prepare = '', setup = '', run = '', check = '', teardown = '', ...rest }: Settings) => ({
  copy: copy?.join('\n') ?? '',
  prepare,
  setup,
  run,
  check,
  teardown,
  check_after_turn: rest.check_after_turn ?? false,
  check_retries: String(rest.check_retries ?? ''),
  branch_prefix: rest.branch_prefix ?? '',
  finish: rest.finish ?? ('' as const),
})

type Fields = ReturnType<typeof fieldsOf>

/** Only the keys that differ are written, so the rest of the table stays as the user wrote it. An emptied one goes. */
function changesBetween(before: Fields, now: Fields) {
  const all: Settings = {
    ...now,
    copy: now.copy.split('\n').flatMap((line) => line.trim() || []),
    check_retries: Number(now.check_retries),
    finish: now.finish || undefined,
  }
  const keys = ['copy', ...SCRIPT_KEYS, 'check_after_turn', 'check_retries', 'branch_prefix', 'finish'] as const
  const changed = keys.filter((key) => now[key] !== before[key])
  const remove = changed.filter((key) => !String(now[key] || '').trim())
  return {
    remove,
    set: Object.fromEntries(changed.filter((key) => !remove.includes(key)).map((key) => [key, all[key]])),
  }
}

/** It grows with its text, so that no line of a suggested command is out of sight. */
function ScriptField(props: ComponentProps<'textarea'>) {
  const field = useRef<HTMLTextAreaElement>(null)
  useLayoutEffect(() => {
    field.current?.style.setProperty('height', 'auto')
    field.current?.style.setProperty('height', `${field.current.scrollHeight + 2}px`)
  })
  const look = 'resize-none rounded-md border border-edge bg-canvas px-2.5 py-1.25 font-mono text-xs'
  return <textarea ref={field} rows={1} spellCheck={false} className={look} {...props} />
}

type FormProps = Output<'project.settings'> & { project: Project; commands: ProjectCommands }

function SettingsForm({ project, settings, proposal, commands }: FormProps) {
  const { draft, edit, discard } = useFormDraft(
    `settings ${project.id}`,
    fieldsOf({ ...settings, ...proposal?.settings }),
  )
  const save = () =>
    closeAfter(call('project.configure', { repo: project.path, ...changesBetween(fieldsOf(settings), draft) })).then(
      discard,
    )
  const hidden = SCRIPT_KEYS.find((key) => proposal && spellOutHidden(draft[key]) !== draft[key])
  return (
    <FormDialog
      title={`Settings of ${project.name}`}
      hint="Saved in config.toml. The commands run as you."
      submit={proposal ? 'Accept' : 'Save'}
      refusal={/^\d*$/.test(draft.check_retries) ? null : 'The number of times must be a whole number.'}
      onSubmit={save}
    >
      {proposal?.faults.map((fault) => (
        <p key={fault} className="text-attention">
          {fault}
        </p>
      ))}
      {proposal && proposal.from.length > 0 && (
        <p className="text-muted">
          A new worktree has only tracked files. These commands are suggested by {namesInWords(proposal.from)}.
        </p>
      )}
      {commands.file && <p className="text-muted">What you write here outranks the repository's sennit.toml.</p>}
      {(['copy', ...SCRIPT_KEYS] as const).map((key) => (
        <Field key={key} label={LABELS[key]}>
          <ScriptField
            placeholder={settings[key] === undefined ? [commands[key] ?? []].flat().join('\n') : ''}
            value={draft[key]}
            onChange={({ target }) => edit({ [key]: target.value })}
          />
        </Field>
      ))}
      {hidden && <Problem>{`This has characters that do not show:\n${spellOutHidden(draft[hidden])}`}</Problem>}
      <div className="grid grid-cols-4 gap-3">
        <SwitchField
          label="Check after each turn"
          checked={draft.check_after_turn}
          onCheckedChange={(isOn) => edit({ check_after_turn: isOn })}
        />
        <TextField
          label="Times it goes back"
          inputMode="numeric"
          disabled={!draft.check_after_turn}
          placeholder={String(DEFAULT_CHECK_RETRIES)}
          value={draft.check_retries}
          onChange={(text) => edit({ check_retries: text })}
        />
        <TextField
          label="Branch prefix"
          placeholder="None"
          value={draft.branch_prefix}
          onChange={(text) => edit({ branch_prefix: text })}
        />
        <SelectField
          label="Finish by"
          value={draft.finish}
          options={FINISHES}
          onChange={(finish) => edit({ finish })}
        />
      </div>
    </FormDialog>
  )
}

export function ProjectSettings() {
  const id = useNavigation(({ subject }) => subject)
  const project = useEngineState(({ projects }) => projects.find((each) => each.id === id))
  const input = project ? { repo: project.path } : null
  const [own, inForce] = [useAnswer('project.settings', input), useAnswer('project.commands', input)]
  if (project && own.value && inForce.value)
    return <SettingsForm project={project} commands={inForce.value} {...own.value} />
  const error = own.error ?? inForce.error
  return (
    error && (
      <Dialog title="Project settings" onClose={closeDialog}>
        <Pending error={error} />
      </Dialog>
    )
  )
}
