import { CircleAlert, Info, Workflow, X } from 'lucide-react'
import { create } from 'zustand'
import type { DispatchedTask, TaskDispatch } from '../../../shared/contract/kb-work'
import { isClosed, isStuck } from '../../../shared/kb'
import { LOCAL } from '../../../shared/machine'
import type { Project } from '../../../shared/project'
import { call } from '../../engine/connection'
import { useEngineState } from '../../engine/store'
import { useAnswer } from '../../engine/use-answer'
import { machineOptions, THIS_MACHINE } from '../../common/machines/machine-options'
import { AgentFields, useChosenAgent } from '../../common/new-session/session-options'
import { useSessionDraft } from '../../common/new-session/draft'
import { Button, IconButton } from '../../ui/button'
import { Field, Input, SelectField, TextField } from '../../ui/fields'
import { FormDialog } from '../../common/form-dialog'
import { Banner } from '../../ui/layout'
import { attempt } from '../../ui/toasts'
import { useFormDraft } from '../../ui/use-form-draft'
import { capitalised } from '../../common/tasks/task-looks'
import { openTasks, useTasksProject } from '../../common/tasks/tasks-state'
import { useKb } from '../../common/tasks/use-kb'

function useDispatchOf(projectId: string | undefined) {
  const { value: all } = useAnswer('dispatch.list', {}, { outdatedBy: ({ type }) => type === 'dispatch:changed' })
  return all?.find((each) => each.projectId === projectId)
}

type Finish = 'review' | 'land' | 'pr'
const FINISHES: { value: Finish; label: string }[] = [
  { value: 'review', label: 'Leave it for review' },
  { value: 'land', label: 'Commit and land it' },
  { value: 'pr', label: 'Open a pull request, and follow it until it is green' },
]
/** Epics and tags are suggested from this many tasks. Any other can be typed. */
const TASKS_FOR_SUGGESTIONS = 2000

/** A dispatch that is running fills the form in, so that submitting it changes only what was edited. */
function valuesOf(dispatch: TaskDispatch | undefined) {
  const running = dispatch?.state === 'running' ? dispatch : undefined
  const { land, pr, parent, tag, on = [LOCAL] } = running?.options ?? {}
  const finish: Finish = pr ? 'pr' : land ? 'land' : 'review'
  return { max: String(running?.max ?? 3), finish, parent: parent ?? '', tag: tag ?? '', on }
}

export function StartDispatch() {
  const project = useTasksProject()
  const values = valuesOf(useDispatchOf(project?.id))
  const { draft, edit, discard } = useFormDraft(`dispatch ${project?.id}`, values)
  const { max, finish, parent, tag, on } = draft
  const machines = useEngineState((state) => state.machines)
  const choices = machines.length > 0 && !project?.machine ? [THIS_MACHINE, ...machineOptions(machines)] : []
  const { agent, input, warning } = useChosenAgent(project?.machine ?? (on.includes(LOCAL) ? LOCAL : on[0]))
  const wanted = project ? { repo: project.path, type: 'task', limit: TASKS_FOR_SUGGESTIONS } : null
  const tasks = useKb('kb.list', project?.id ?? '', wanted).value?.documents.filter(({ status }) => !isClosed(status))
  if (!project) return null
  const start = async () => {
    const scope = { parent: parent.trim() || null, tag: tag.trim() || null }
    const ending = { land: finish === 'land', pr: finish === 'pr' }
    await call('dispatch.start', { repo: project.path, max: Number(max), on, ...scope, ...ending, ...input })
    discard()
    useSessionDraft.setState({ permissions: '' })
    openTasks({ view: 'board' })
  }
  return (
    <FormDialog
      title={`Dispatch the ready tasks of ${project.name}`}
      hint="Each task gets its own session, until none is ready. It goes on with the window closed."
      submit="Start dispatch"
      refusal={on.length === 0 ? 'Choose at least one machine.' : null}
      warning={warning}
      onSubmit={start}
    >
      <div className="grid grid-cols-4 gap-3">
        <Field label="Sessions at once">
          <Input
            required
            inputMode="numeric"
            pattern="\d+"
            value={max}
            onChange={({ target }) => edit({ max: target.value })}
          />
        </Field>
        <AgentFields agent={agent} />
      </div>
      <div className="grid grid-cols-2 gap-3">
        <TextField
          label="Only under the epic"
          placeholder="Any"
          suggestions={[...new Set(tasks?.flatMap((task) => task.parent ?? []))]}
          value={parent}
          onChange={(typed) => edit({ parent: typed })}
        />
        <TextField
          label="Only with the tag"
          placeholder="Any"
          suggestions={[...new Set(tasks?.flatMap((task) => task.tags))]}
          value={tag}
          onChange={(typed) => edit({ tag: typed })}
        />
      </div>
      <SelectField
        label="When a task is done"
        value={finish}
        options={FINISHES}
        onChange={(chosen) => edit({ finish: chosen })}
      />
      {choices.length > 0 && (
        <fieldset className="flex flex-wrap gap-x-4 gap-y-1.5">
          <legend className="mb-1.5 text-xs text-muted">Spread over</legend>
          {choices.map(({ value, label }) => (
            <label key={value} className="flex items-center gap-1.5">
              <input
                type="checkbox"
                checked={on.includes(value)}
                onChange={({ target }) =>
                  edit({ on: target.checked ? [...on, value] : on.filter((each) => each !== value) })
                }
              />
              {label}
            </label>
          ))}
        </fieldset>
      )}
    </FormDialog>
  )
}

const STATES = { working: 'working', review: 'in review', completed: 'completed', failed: 'failed' }
const STAGES = {
  'checks running': 'with checks running',
  fixing: 'being fixed',
  'waiting for review': 'waiting for a reviewer',
  'waiting for Merge': 'waiting for Merge',
  'needs you': 'waiting for you',
  merged: 'merged',
  closed: 'closed without merging',
}

function progressOf({ tasks, max, state, options: { parent, tag } }: TaskDispatch): string {
  const standings = tasks.map((task) => (task.pullRequest ? STAGES[task.pullRequest.stage] : STATES[task.state]))
  const counts = Object.values({ ...STATES, ...STAGES }).flatMap((words) => {
    const count = standings.filter((each) => each === words).length
    return count > 0 ? [`${count} ${words}`] : []
  })
  return [
    counts.join(', ') || 'No task was handed out',
    parent && `under \`${parent}\``,
    tag && `tagged \`${tag}\``,
    state === 'running' && `at most ${max} at once`,
  ]
    .filter(Boolean)
    .join(' · ')
}

const reasonsOf = (tasks: DispatchedTask[]) =>
  tasks.map(({ slug, reason }) => `\`${slug}\` ${capitalised(reason ?? '')}`).join(' ')

/** For each project, the ended dispatch whose banner the user has dismissed. */
const useDismissed = create<Record<string, string>>(() => ({}))

export function DispatchProgress({ project }: { project: Project }) {
  const dispatch = useDispatchOf(project.id)
  const dismissed = useDismissed((each) => each[project.id])
  if (!dispatch || dismissed === JSON.stringify(dispatch)) return null
  const stuck = dispatch.tasks.filter(isStuck)
  const noted = dispatch.tasks.filter((task) => task.reason && !isStuck(task))
  return (
    <>
      <Banner icon={Workflow} title={`Dispatch ${dispatch.state}`} text={progressOf(dispatch)}>
        {dispatch.state === 'running' ? (
          <Button small onClick={() => attempt(() => call('dispatch.stop', { repo: project.path }))}>
            Stop dispatch
          </Button>
        ) : (
          <IconButton
            icon={X}
            label="Dismiss"
            onClick={() => useDismissed.setState({ [project.id]: JSON.stringify(dispatch) })}
          />
        )}
      </Banner>
      {dispatch.problem && <Banner failed icon={CircleAlert} title="Held up" text={dispatch.problem} />}
      {stuck.length > 0 && <Banner failed icon={CircleAlert} title="Needs you" text={reasonsOf(stuck)} />}
      {noted.length > 0 && <Banner icon={Info} title="Notes" text={reasonsOf(noted)} />}
    </>
  )
}
