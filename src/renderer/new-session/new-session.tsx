import { FolderPlus } from 'lucide-react'
import { useEffect, type KeyboardEvent } from 'react'
import type { Project } from '../../shared/project'
import { nameProblem } from '../../shared/session'
import { runCommand } from '../app/commands'
import { closeDialog, openSession, useNavigation } from '../app/navigation'
import { setFilter } from '../board/board-state'
import { call, refreshAgents } from '../engine/connection'
import { useEngine, useEngineState } from '../engine/store'
import { Button } from '../ui/button'
import { Dialog, DialogFooter } from '../ui/dialog'
import { EmptyState } from '../ui/layout'
import { Key, Problem } from '../ui/text'
import { useWork } from '../ui/use-work'
import { clearDraft, useDraft } from './draft'
import { SessionOptions } from './session-options'

function submitOnEnter(event: KeyboardEvent<HTMLTextAreaElement>): void {
  if (event.key !== 'Enter' || event.shiftKey || event.nativeEvent.isComposing) return
  event.preventDefault()
  event.currentTarget.form?.requestSubmit()
}

function Form({ project }: { project: Project }) {
  const draft = useDraft()
  const defaultAgent = useEngineState(({ config }) => config.settings.defaultAgent)
  const agentName = draft.agent || defaultAgent
  const agent = useEngine(({ agents }) => agents?.find(({ name }) => name === agentName))
  const { busy, problem, start } = useWork()
  const name = draft.name.trim()
  const badName = name ? nameProblem(name) : null
  const notInstalled = agent?.path === null ? `${agent.label} is not installed. ${agent.installHint}` : null
  useEffect(refreshAgents, [])

  async function create() {
    const prompt = draft.prompt.trim() || undefined
    const { id } = await call('session.create', {
      repo: project.path,
      prompt,
      name: name || undefined,
      agent: agentName,
      base: draft.base.trim() || undefined,
      model: (agent?.takesModel && draft.model.trim()) || undefined,
      permissions: (agent?.takesPermissions && draft.permissions) || undefined,
    })
    clearDraft()
    const { route, dialog } = useNavigation.getState()
    if (dialog !== 'new-session') return
    // With a prompt it needs nothing more from you, so the board stays, ready for the next one.
    if (!prompt || route.screen !== 'board') return openSession(id)
    setFilter({ query: '', project: '' })
    closeDialog()
  }

  return (
    <form
      onSubmit={(event) => {
        event.preventDefault()
        if (!badName) start(create)
      }}
    >
      <div className="grid gap-3 p-4 pt-3">
        <textarea
          aria-label="Prompt"
          placeholder="What should the agent do?"
          rows={5}
          className="resize-none rounded-lg border border-edge bg-canvas px-3 py-2.5 text-[14px] leading-5.5"
          value={draft.prompt}
          onChange={({ target }) => useDraft.setState({ prompt: target.value })}
          onKeyDown={submitOnEnter}
        />
        <SessionOptions project={project} agent={agent} />
        <Problem>{badName ?? problem ?? notInstalled}</Problem>
      </div>
      <DialogFooter>
        <span className="text-xs text-muted">
          Gets its own worktree and branch. <Key>Shift+Enter</Key> adds a line.
        </span>
        <Button primary type="submit" busy={busy}>
          Start session <Key>↵</Key>
        </Button>
      </DialogFooter>
    </form>
  )
}

export function NewSession() {
  const chosen = useDraft((draft) => draft.project)
  const project = useEngineState(({ projects }) => projects.find(({ id }) => id === chosen) ?? projects.at(-1))
  return (
    <Dialog title="New session" onClose={closeDialog}>
      {project ? (
        <Form project={project} />
      ) : (
        <EmptyState
          icon={FolderPlus}
          title="Add a project first"
          text="A session works on a branch of a git repository."
        >
          <Button primary onClick={() => runCommand('add-project')}>
            Add a project
          </Button>
        </EmptyState>
      )}
    </Dialog>
  )
}
