import { useState, type ComponentType } from 'react'
import { leftOutSentences } from '../../../shared/left-out'
import { LOCAL } from '../../../shared/machine'
import { isUnderWay, nameProblem, type Session } from '../../../shared/session'
import type { AgentInfo } from '../../../shared/settings'
import { FormDialog, PromptField } from '../../common/form-dialog'
import { machineOptions, THIS_MACHINE } from '../../common/machines/machine-options'
import { closeAfter, openSession, useNavigation, viewedSession } from '../../common/navigation'
import { agentOptions } from '../../common/sessions/agent-list'
import { EffortField, ModelField } from '../../common/sessions/model-fields'
import { keepKeysFor } from '../../common/terminal/early-keys'
import { findWorktree } from '../../common/worktrees/worktree-state'
import { call } from '../../engine/connection'
import { engineState, findSession, useEngine, useEngineState } from '../../engine/store'
import { SelectField, TextField } from '../../ui/fields'
import { toast } from '../../ui/toasts'
import { useFormDraft } from '../../ui/use-form-draft'

export const optionalNameProblem = (name: string) => (name.trim() ? nameProblem(name.trim()) : null)

/** Gives a form the session as it was on opening. If it is deleted meanwhile, submitting fails and the text stays. */
function aboutSession(Form: ComponentType<{ session: Session }>): ComponentType {
  return function AboutSession() {
    const [session] = useState(() => findSession(engineState(), useNavigation.getState().subject))
    return session ? <Form session={session} /> : null
  }
}

function warningOfTakingOver({ agent: present, permissions }: Session, agent: AgentInfo | undefined): string | null {
  if (!agent || agent.name === present || !permissions) return null
  const isHeld = permissions === 'plan' ? agent.canPlan : agent.takesPermissions
  return isHeld ? null : `${agent.label} cannot be held to this session's permissions, and runs with its own settings.`
}

export const ForkSession = aboutSession(function Fork({ session }) {
  const { draft, edit, discard } = useFormDraft(`fork ${session.id}`, { prompt: '', name: '', agent: session.agent })
  const { prompt, name, agent } = draft
  const agents = useEngine((store) => store.agents)
  async function fork() {
    const forking = call('session.fork', {
      session: session.id,
      agent,
      name: name.trim() || undefined,
      prompt: prompt.trim() || undefined,
    })
    const { id, keptConversation, leftOut } = await keepKeysFor(forking)
    discard()
    if (!keptConversation) toast({ text: `The fork has the files of ${session.name}, and a new conversation.` })
    for (const text of leftOutSentences(leftOut)) toast({ text, stays: true })
    openSession(id)
  }
  return (
    <FormDialog
      title={`Fork ${session.name}`}
      hint="Copies its commits, uncommitted files and, where the agent can, the conversation."
      submit="Fork"
      refusal={optionalNameProblem(name)}
      warning={warningOfTakingOver(
        session,
        agents?.find((each) => each.name === agent),
      )}
      onSubmit={fork}
    >
      <PromptField
        placeholder="What should the fork try? Leave it empty to decide later."
        value={prompt}
        onChange={({ target }) => edit({ prompt: target.value })}
      />
      <div className="grid grid-cols-2 gap-3">
        <SelectField
          label="Agent"
          value={agent}
          options={agentOptions(agents?.filter(({ isShell }) => isShell === session.isShell) ?? null)}
          onChange={(chosen) => edit({ agent: chosen })}
        />
        <TextField label="Name" placeholder="Automatic" value={name} onChange={(text) => edit({ name: text })} />
      </div>
    </FormDialog>
  )
})

export const SwitchAgent = aboutSession(function Switch({ session }) {
  const others =
    useEngine((store) => store.agents)?.filter(({ name, isShell }) => name !== session.agent && !isShell) ?? []
  const { draft, edit, discard } = useFormDraft(`switch ${session.id}`, {
    prompt: '',
    agent: '',
    model: '',
    effort: '',
  })
  const agent = others.find(({ name }) => name === draft.agent) ?? others.find(({ path }) => path) ?? others[0]
  const input = {
    session: session.id,
    agent: agent?.name ?? '',
    prompt: draft.prompt.trim() || undefined,
    model: (agent?.takesModel && draft.model.trim()) || undefined,
    effort: (agent?.efforts && draft.effort.trim()) || undefined,
  }
  return (
    <FormDialog
      title={`Switch ${session.name} to another agent`}
      hint="It is told what has been said and done. The files, the task and the history stay."
      submit="Switch"
      refusal={agent?.path === null ? `${agent.label} is not installed. ${agent.installHint}` : null}
      warning={warningOfTakingOver(session, agent)}
      onSubmit={() => closeAfter(call('session.switch', input).then(discard))}
    >
      <PromptField
        placeholder="What should it do next? Leave it empty to have it carry on."
        rows={3}
        value={draft.prompt}
        onChange={({ target }) => edit({ prompt: target.value })}
      />
      <div className="grid grid-cols-3 gap-3">
        <SelectField
          label="Agent"
          value={input.agent}
          options={agentOptions(others)}
          onChange={(chosen) => edit({ agent: chosen, model: '', effort: '' })}
        />
        <ModelField agent={agent} value={draft.model} onChange={(model) => edit({ model })} />
        <EffortField agent={agent} value={draft.effort} onChange={(effort) => edit({ effort })} />
      </div>
    </FormDialog>
  )
})

function reviewPrompt({ worktreeId }: Session): string {
  const base = findWorktree(engineState(), worktreeId)?.base
  const work = base ? `the changes here since ${base}, committed or not` : 'the latest changes here'
  return `Review ${work}. Report bugs, risks and missing tests, most serious first, each with its file and line. You cannot edit anything.`
}

export const AddReviewer = aboutSession(function Reviewer({ session }) {
  const agents = useEngine((store) => store.agents)
  const defaults = { prompt: reviewPrompt(session), agent: session.agent, name: '' }
  const { draft, edit, discard } = useFormDraft(`reviewer ${session.id}`, defaults)
  const { prompt, agent, name } = draft
  async function add() {
    const input = { mirror: session.id, agent, name: name.trim() || undefined, prompt: prompt.trim() || undefined }
    const { id } = await keepKeysFor(call('session.create', input))
    discard()
    openSession(id)
  }
  return (
    <FormDialog
      title={`Add a reviewer to ${session.name}`}
      hint="Sees every edit as it is made, and can change nothing."
      submit="Add reviewer"
      refusal={optionalNameProblem(name)}
      onSubmit={add}
    >
      <PromptField value={prompt} onChange={({ target }) => edit({ prompt: target.value })} />
      <div className="grid grid-cols-2 gap-3">
        <SelectField
          label="Agent"
          value={agent}
          options={agentOptions(agents)}
          onChange={(chosen) => edit({ agent: chosen })}
        />
        <TextField label="Name" placeholder="Automatic" value={name} onChange={(text) => edit({ name: text })} />
      </div>
    </FormDialog>
  )
})

export const RenameSession = aboutSession(function Rename({ session }) {
  const { draft, edit, discard } = useFormDraft(`rename ${session.id}`, { name: session.name })
  const { name } = draft
  return (
    <FormDialog
      title={`Rename ${session.name}`}
      hint="Its branch and folder keep their names."
      submit="Rename"
      refusal={nameProblem(name.trim())}
      onSubmit={() => closeAfter(call('session.rename', { session: session.id, name: name.trim() }).then(discard))}
    >
      <TextField label="Name" value={name} onChange={(text) => edit({ name: text })} />
    </FormDialog>
  )
})

export const MoveSession = aboutSession(function Move({ session }) {
  const machines = useEngineState((state) => state.machines)
  const choices = [THIS_MACHINE, ...machineOptions(machines)].filter(
    ({ value }) => value !== (session.machine ?? LOCAL),
  )
  const [to, setTo] = useState(choices[0]?.value ?? LOCAL)
  async function move() {
    const wasOpen = viewedSession()?.id === session.id
    const { id, name, machine, warnings = [] } = await call('session.move', { session: session.id, to })
    toast({ text: `Moved ${name} to ${machine ?? 'this machine'}. The original is in the trash.` })
    for (const text of warnings) toast({ text, stays: true })
    if (wasOpen && useNavigation.getState().dialog === 'move') openSession(id)
  }
  return (
    <FormDialog
      title={`Move ${session.name}`}
      hint="Carries its commits, edits, notes and conversation, and runs set-up there."
      submit="Move"
      warning={isUnderWay(session) ? 'Its turn is cut off, and it is told to carry on there.' : null}
      onSubmit={() => closeAfter(move())}
    >
      <SelectField label="To" value={to} options={choices} onChange={setTo} />
    </FormDialog>
  )
})
