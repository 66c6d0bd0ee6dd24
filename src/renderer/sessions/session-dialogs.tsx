import { useState, type ComponentType } from 'react'
import { nameProblem, type Session } from '../../shared/session'
import { closeAfter, openSession, useNavigation } from '../app/navigation'
import { call } from '../engine/connection'
import { engineState, findSession, useEngine } from '../engine/store'
import { agentOptions } from '../settings/agent-list'
import { Field, Select } from '../ui/fields'
import { FormDialog, PromptField } from '../ui/form-dialog'
import { toast } from '../ui/toasts'
import { findWorktree } from '../worktrees/worktree-state'
import { NameField, optionalNameProblem } from './name-field'

/** Keeps the session as it was on opening: should it go meanwhile, the engine says so and the text stays. */
function aboutSession(Form: ComponentType<{ session: Session }>): ComponentType {
  return function AboutSession() {
    const [session] = useState(() => findSession(engineState(), useNavigation.getState().subject))
    return session ? <Form session={session} /> : null
  }
}

export const ForkSession = aboutSession(function Fork({ session }) {
  const [prompt, setPrompt] = useState('')
  const [name, setName] = useState('')
  async function fork() {
    const { id, keptConversation } = await call('session.fork', {
      session: session.id,
      name: name.trim() || undefined,
      prompt: prompt.trim() || undefined,
    })
    if (!keptConversation) toast({ text: `The fork has the files of ${session.name}, and a new conversation.` })
    openSession(id)
  }
  return (
    <FormDialog
      title={`Fork ${session.name}`}
      hint="Copies its commits, uncommitted files and, where the agent can, the conversation."
      submit="Fork"
      refusal={optionalNameProblem(name)}
      onSubmit={fork}
    >
      <PromptField
        placeholder="What should the fork try? Leave it empty to decide later."
        value={prompt}
        onChange={({ target }) => setPrompt(target.value)}
      />
      <NameField placeholder="Automatic" value={name} onChange={setName} />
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
  const [prompt, setPrompt] = useState(() => reviewPrompt(session))
  const [agent, setAgent] = useState(session.agent)
  const [name, setName] = useState('')
  async function add() {
    const input = { mirror: session.id, agent, name: name.trim() || undefined, prompt: prompt.trim() || undefined }
    openSession((await call('session.create', input)).id)
  }
  return (
    <FormDialog
      title={`Add a reviewer to ${session.name}`}
      hint="Sees every edit as it is made, and can change nothing."
      submit="Add reviewer"
      refusal={optionalNameProblem(name)}
      onSubmit={add}
    >
      <PromptField value={prompt} onChange={({ target }) => setPrompt(target.value)} />
      <div className="grid grid-cols-2 gap-3">
        <Field label="Agent">
          <Select value={agent} options={agentOptions(agents)} onChange={setAgent} />
        </Field>
        <NameField placeholder="Automatic" value={name} onChange={setName} />
      </div>
    </FormDialog>
  )
})

export const RenameSession = aboutSession(function Rename({ session }) {
  const [name, setName] = useState(session.name)
  return (
    <FormDialog
      title={`Rename ${session.name}`}
      hint="Its branch and folder keep their names."
      submit="Rename"
      refusal={nameProblem(name.trim())}
      onSubmit={() => closeAfter(call('session.rename', { session: session.id, name: name.trim() }))}
    >
      <NameField value={name} onChange={setName} />
    </FormDialog>
  )
})
