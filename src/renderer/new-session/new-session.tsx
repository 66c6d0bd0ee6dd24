import { useEffect } from 'react'
import { closeDialog, openSession, useNavigation } from '../app/navigation'
import { setFilter } from '../board/board-state'
import { call, refreshAgents } from '../engine/connection'
import { useEngine, useEngineState } from '../engine/store'
import { optionalNameProblem } from '../sessions/name-field'
import { FormDialog, PromptField } from '../ui/form-dialog'
import { Key } from '../ui/text'
import { clearDraft, useDraft } from './draft'
import { MODES, usePlace } from './place'
import { PlaceOptions } from './place-options'
import { SessionOptions } from './session-options'

export function NewSession() {
  const draft = useDraft()
  const place = usePlace()
  const defaultAgent = useEngineState(({ config }) => config.settings.defaultAgent)
  const agentName = draft.agent || defaultAgent
  const agent = useEngine(({ agents }) => agents?.find(({ name }) => name === agentName))
  useEffect(refreshAgents, [])

  async function create() {
    const prompt = draft.prompt.trim() || undefined
    const { id } = await call('session.create', {
      ...place.input,
      prompt,
      name: draft.name.trim() || undefined,
      agent: agentName,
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
    <FormDialog
      title="New session"
      hint={
        <>
          {MODES.find(({ value }) => value === place.mode)?.hint} <Key>Shift+Enter</Key> adds a line.
        </>
      }
      submit="Start session"
      refusal={optionalNameProblem(draft.name) ?? place.refusal}
      warning={agent?.path === null ? `${agent.label} is not installed. ${agent.installHint}` : null}
      onSubmit={create}
    >
      <PromptField
        placeholder="What should the agent do?"
        value={draft.prompt}
        onChange={({ target }) => useDraft.setState({ prompt: target.value })}
      />
      <PlaceOptions place={place} />
      <SessionOptions agent={agent} />
    </FormDialog>
  )
}
