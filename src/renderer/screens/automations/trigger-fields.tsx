import type { ComponentProps } from 'react'
import { NEWS_STATUSES } from '../../../shared/pull-request'
import { TRIGGER_EVENTS } from '../../../shared/trigger-events'
import { actionOf, type Action, type TriggerDraft } from '../../common/automations/trigger-draft'
import { PERMISSION_OPTIONS } from '../../common/new-session/session-options'
import { engineState, useEngine } from '../../engine/store'
import { Field, SelectField, TextField, type TextFieldProps } from '../../ui/fields'
import { cronInWords, EVENT_WORDS, listOf } from './trigger-words'

type KeyFor<Table, Value> = keyof Table &
  { [Key in keyof Table]-?: Value extends Table[Key] ? Key : never }[keyof Table]

const AREA = 'field-sizing-content min-h-7.5 resize-none rounded-md border border-edge bg-canvas px-2.5 py-1.5'

/** Fields for the keys of one TOML table. An emptied field takes its key out. */
function tableFields<Table extends object>(path: string, table: Table, onChange: (table: Table) => void) {
  const nameOf = (key: keyof Table) => `definition.${path}.${String(key)}`
  const set = (key: keyof Table, value: unknown) => onChange({ ...table, [key]: value === '' ? undefined : value })
  const textOf = (key: keyof Table) => String(table[key] ?? '')
  return {
    line: (key: KeyFor<Table, string>, label: string, placeholder?: string, more?: Partial<TextFieldProps>) => (
      <TextField
        name={nameOf(key)}
        label={label}
        placeholder={placeholder}
        value={textOf(key)}
        onChange={(text) => set(key, text)}
        {...more}
      />
    ),
    text: (key: KeyFor<Table, string>, label: string, placeholder: string, more?: ComponentProps<'textarea'>) => (
      <div className="col-span-full">
        <Field label={label}>
          <textarea
            name={nameOf(key)}
            spellCheck={false}
            className={`${AREA} font-mono text-xs leading-4.5`}
            placeholder={placeholder}
            value={textOf(key)}
            onChange={({ target }) => set(key, target.value)}
            {...more}
          />
        </Field>
      </div>
    ),
    /** Patterns are typed one to a line, since a pattern may hold commas and spaces. */
    globs: (key: keyof Table, globs: string | string[] | undefined, label: string, placeholder: string) => (
      <Field label={label}>
        <textarea
          name={nameOf(key)}
          spellCheck={false}
          className={`${AREA} leading-4`}
          placeholder={placeholder}
          value={listOf(globs).join('\n')}
          onChange={({ target }) => set(key, target.value.split('\n'))}
        />
      </Field>
    ),
    choice: <Key extends keyof Table>(key: Key, label: string, options: [Table[Key] | '', string][]) => (
      <SelectField
        label={label}
        value={textOf(key)}
        options={options.map(([value, title]) => ({ value: String(value), label: title }))}
        onChange={(chosen) => set(key, options.find(([value]) => String(value) === chosen)?.[0])}
      />
    ),
  }
}

interface Props {
  draft: TriggerDraft
  change: (change: Partial<TriggerDraft>) => void
}

const ZONES = Intl.supportedValuesOf('timeZone')

const projectPaths = () => ({ suggestions: engineState().projects.map(({ path }) => path) })

export function WatchFields({ draft: { watch }, change }: Props) {
  const { line, globs } = tableFields('watch', watch, (table) => change({ watch: table }))
  return (
    <>
      {line('repo', 'Sessions of the project', 'Such as ~/Code/api', { ...projectPaths(), required: !watch.role })}
      {line('role', 'With the scenario role', 'Any')}
      {globs('paths', watch.paths, 'Paths, one a line', 'Every file')}
      {globs('ignore', watch.ignore, 'Ignore, one a line', 'What git ignores')}
      {line('debounce', 'Debounce', '2s; 30s for a session')}
    </>
  )
}

export function ScheduleFields({ draft: { schedule }, change }: Props) {
  const { line } = tableFields('schedule', schedule, (table) => change({ schedule: table }))
  return (
    <>
      {line('cron', 'Cron', 'Such as 0 9 * * 1-5', { required: !schedule.every })}
      {line('every', 'Or every', 'Such as 15m')}
      {line('timezone', 'Time zone', "This computer's", { suggestions: ZONES })}
      <p className="self-end py-1.5 text-xs text-muted">{schedule.cron && cronInWords(schedule.cron)}</p>
    </>
  )
}

export function EventFields({ draft: { event }, change }: Props) {
  const { line, choice } = tableFields('event', event, (table) => change({ event: table }))
  const statuses = NEWS_STATUSES[event.on]
  return (
    <>
      {choice(
        'on',
        'When',
        TRIGGER_EVENTS.map((on) => [on, EVENT_WORDS[on]]),
      )}
      {line('repo', 'Only in the project', 'Any', projectPaths())}
      {line('role', 'Only with the scenario role', 'Any')}
      {event.on === 'task:status' && line('status', 'Only to the status', 'Any')}
      {statuses && line('status', 'Only when its news is', 'Any', { suggestions: statuses })}
    </>
  )
}

export function ActionFields({ draft, change }: Props) {
  const { type } = draft
  const { line, text, choice } = tableFields<Action>('action', actionOf(draft), (action) =>
    change({ actions: { ...draft.actions, [type]: action } }),
  )
  const agents = useEngine((store) => store.agents)
  const required = { required: true }
  const staysInWorktree = type === 'command' && draft.source === 'watch'
  const startsAgents = type === 'session' || type === 'scenario'
  return (
    <>
      {type === 'command' && text('command', 'Command', 'Such as npm test', required)}
      {type === 'message' && text('body', 'Message', '{session_name} changed {changed_files}', required)}
      {type === 'session' && text('prompt', 'Prompt', 'Review the changes in {changed_files}', required)}
      {type === 'scenario' && line('scenario', 'Scenario', "A file, or a ready one's name", required)}
      {type === 'scenario' && text('prompt', 'Goal', "The scenario's own")}
      {!staysInWorktree &&
        line('repo', 'In the project', draft.source === 'schedule' ? 'None' : "The session's", projectPaths())}
      {type === 'command' && line('timeout', 'Time-out', '10m')}
      {startsAgents && line('agent', 'Agent', 'The default agent', { suggestions: agents?.map(({ name }) => name) })}
      {type === 'session' && line('model', 'Model', "Agent's default")}
      {startsAgents &&
        choice(
          'permissions',
          'Permissions',
          PERMISSION_OPTIONS.map(({ value, label }) => [value, label]),
        )}
      {type === 'session' &&
        choice('ensure', 'Each run', [
          [draft.actions.session?.ensure === false ? false : '', 'Starts a new session'],
          [true, 'Reuses the one it started'],
        ])}
    </>
  )
}

export function DeliveryFields({ draft: { deliver }, change }: Props) {
  const { line, choice } = tableFields('action.deliver', deliver, (table) => change({ deliver: table }))
  return (
    <>
      {line('inbox', 'Inbox', 'user, or {session_name}')}
      {choice('wake', 'Wake that session', [
        ['', 'When the run fails'],
        [true, 'Always'],
        [false, 'Never'],
      ])}
      {line('topic', 'Topic', 'None')}
      {line('store', 'Store', 'Such as reports/{date}.md')}
    </>
  )
}

export function PolicyFields({ draft: { policy, source }, change }: Props) {
  const { line, choice } = tableFields('policy', policy, (table) => change({ policy: table }))
  return (
    <>
      {choice('overlap', 'While the last run goes on', [
        ['', source === 'schedule' ? 'Default: skip' : 'Default: run once more after it'],
        ['queue', 'Run once more after it'],
        ['skip', 'Skip'],
        ['allow', 'Run beside it'],
      ])}
      {choice('catch_up', 'A run missed while asleep', [
        ['', 'Default: catch up once'],
        [true, 'Catch up once'],
        [false, 'Skip'],
      ])}
      {line('rate_limit', 'Rate limit', 'Such as 5/30m')}
    </>
  )
}
