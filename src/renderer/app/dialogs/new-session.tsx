import { split } from 'shlex'
import { readAttachments } from '../../common/attachments'
import { setFilter, useBoard } from '../../common/board/board-state'
import { FormDialog } from '../../common/form-dialog'
import { machineOptions, MOST_ROOM, THIS_MACHINE } from '../../common/machines/machine-options'
import { closeDialog, navigate, openSession, useNavigation } from '../../common/navigation'
import { clearDraft, useSessionDraft } from '../../common/new-session/draft'
import { AgentFields, EffortAndArguments, useChosenAgent } from '../../common/new-session/session-options'
import { keepKeysFor } from '../../common/terminal/early-keys'
import { call } from '../../engine/connection'
import { useEngineState } from '../../engine/store'
import { useAnswer } from '../../engine/use-answer'
import { SelectField, SwitchField, TextField } from '../../ui/fields'
import { Key } from '../../ui/text'
import { ConversationPicker } from './conversation-picker'
import { GitHubPicker } from './github-picker'
import { MODES, usePlace } from './place'
import { PlaceOptions } from './place-options'
import { PromptEditor } from './prompt-editor'
import { RivalOptions } from './rival-options'
import { optionalNameProblem } from './session-dialogs'

const PLACEHOLDERS = {
  prompt: { prompt: 'What should the agent do?', name: 'From the prompt' },
  task: { prompt: 'The agent gets the task and its context. Anything to add?', name: 'From the task' },
  github: { prompt: 'The agent gets its text and comments. Anything to add?', name: 'From GitHub' },
  outside: { prompt: 'The agent remembers that conversation. What should it do next?', name: 'Automatic' },
}

function argumentsIn(text: string): string[] {
  try {
    return split(text)
  } catch (cause) {
    throw new Error('The extra arguments end inside a quote, or with a backslash.', { cause })
  }
}

export function NewSession() {
  const draft = useSessionDraft()
  const place = usePlace()
  const machines = useEngineState((state) => state.machines)
  // A worktree that exists, a main checkout and a project of another machine all settle the machine themselves.
  const isAnywhere =
    place.mode === 'no-repo' || !(place.project?.machine ?? ['worktree', 'in-place'].includes(place.mode))
  const choices = machines.length > 0 && isAnywhere ? [THIS_MACHINE, ...machineOptions(machines), MOST_ROOM] : []
  const on = choices.find(({ value }) => value === draft.on)?.value
  const { agent, input, warning } = useChosenAgent(on ?? (isAnywhere ? undefined : place.project?.machine))
  const isOnGitHub = place.mode === 'github'
  const mayContinue = !draft.task && !isOnGitHub && place.mode !== 'no-repo'
  const outside = mayContinue ? draft.outside : null
  const source = draft.task ? 'task' : isOnGitHub ? 'github' : outside ? 'outside' : 'prompt'
  const repo = place.mode === 'no-repo' ? undefined : place.project?.path
  const packages = useAnswer('project.packages', repo ? { repo } : null).value
  const mayHaveRivals = place.mode === 'new' && source === 'prompt'
  const agents = [...new Set([input.agent, ...draft.against])]
  const count = mayHaveRivals ? agents.length * draft.attempts : 1

  async function create() {
    if (isOnGitHub && !draft.onGitHub) throw new Error('Choose an issue or a pull request.')
    if (outside && !outside.id) throw new Error('Choose a conversation.')
    const prompt = draft.prompt.trim() || undefined
    // A session with a prompt needs nothing more from the user, so the board stays open for starting the next.
    const opens = !draft.task && (!(prompt || isOnGitHub) || useNavigation.getState().route.screen !== 'board')
    const request = {
      ...place.input,
      on,
      name: draft.name.trim() || undefined,
      dir: (repo && draft.dir.trim()) || undefined,
      attach: draft.attached.length > 0 ? await readAttachments(draft.attached) : undefined,
      effort: (agent?.efforts && draft.effort.trim()) || undefined,
      args: argumentsIn(draft.args),
    }
    if (count > 1) {
      const { agent: _agent, ...choices } = input
      await call('rivals.start', { ...request, ...choices, prompt: prompt ?? '', agents, attempts: draft.attempts })
      clearDraft()
      return showOnBoard()
    }
    const creating = call('session.create', {
      ...request,
      ...input,
      prompt,
      task: draft.task || undefined,
      continue: outside?.id ?? undefined,
    })
    const { id } = await (opens ? keepKeysFor(creating) : creating)
    clearDraft()
    if (useNavigation.getState().dialog !== 'new-session') return
    if (opens) return openSession(id)
    if (draft.task) closeDialog()
    else showOnBoard()
  }

  /** Closes the dialog, and lifts as much of the board's filter as would hide what has been started. */
  function showOnBoard(): void {
    const { project } = useBoard.getState()
    setFilter({ query: '', project: repo && project === place.project?.id ? project : '' })
    if (useNavigation.getState().dialog === 'new-session') navigate({ screen: 'board' })
  }

  return (
    <FormDialog
      title={draft.task ? `New session on ${draft.task}` : 'New session'}
      hint={
        <>
          {MODES.find(({ value }) => value === place.mode)?.hint} <Key>Shift+Enter</Key> adds a line.
        </>
      }
      submit={count > 1 ? `Start ${count} rivals` : 'Start session'}
      refusal={optionalNameProblem(draft.name) ?? place.refusal}
      warning={warning}
      onSubmit={create}
    >
      <PromptEditor repo={repo} placeholder={PLACEHOLDERS[source].prompt} rows={isOnGitHub || outside ? 2 : 5} />
      <PlaceOptions place={place} />
      {isOnGitHub && place.project && <GitHubPicker key={place.project.id} repo={place.project.path} />}
      {outside && place.project && <ConversationPicker key={place.project.id} repo={place.project.path} />}
      <div className="grid grid-cols-4 gap-3">
        <TextField
          label="Name"
          placeholder={PLACEHOLDERS[source].name}
          value={draft.name}
          onChange={(name) => useSessionDraft.setState({ name })}
        />
        <AgentFields agent={agent} />
        <EffortAndArguments agent={agent} />
        {mayContinue && (
          <SwitchField
            label="Continue a conversation"
            checked={outside !== null}
            onCheckedChange={(isOn) => useSessionDraft.setState({ outside: isOn ? { id: null } : null })}
          />
        )}
        {repo && (
          <TextField
            label="Start in folder"
            placeholder="The top"
            suggestions={packages}
            value={draft.dir}
            onChange={(dir) => useSessionDraft.setState({ dir })}
          />
        )}
        {choices.length > 0 && (
          <SelectField
            label="Run on"
            value={on ?? THIS_MACHINE.value}
            options={choices}
            onChange={(chosen) => useSessionDraft.setState({ on: chosen })}
          />
        )}
        {mayHaveRivals && <RivalOptions chosen={input.agent} />}
      </div>
    </FormDialog>
  )
}
