import { useEffect } from 'react'
import { AUTO, LOCAL } from '../../../shared/machine'
import { PERMISSIONS, type Permissions } from '../../../shared/session'
import type { AgentInfo } from '../../../shared/settings'
import { refreshAgents } from '../../engine/connection'
import { useEngine, useEngineState } from '../../engine/store'
import { useAnswer } from '../../engine/use-answer'
import { SelectField, TextField } from '../../ui/fields'
import { agentOptions } from '../sessions/agent-list'
import { EffortField, ModelField } from '../sessions/model-fields'
import { useSessionDraft } from './draft'

const PERMISSION_LABELS: Record<Permissions, string> = {
  plan: 'Plan first',
  ask: 'Ask first',
  edits: 'Accept edits',
  auto: 'Auto',
  bypass: 'Bypass all checks',
}

export const PERMISSION_OPTIONS: { value: Permissions | ''; label: string }[] = [
  { value: '', label: "Agent's default" },
  ...PERMISSIONS.map((value) => ({ value, label: PERMISSION_LABELS[value] })),
]

const set = useSessionDraft.setState

/** The agent chosen in the draft, with the model and permissions only if that agent supports them. */
export function useChosenAgent(on?: string) {
  const draft = useSessionDraft()
  const name = useEngineState(({ config }) => draft.agent || config.settings.defaultAgent)
  const isElsewhere = on !== undefined && on !== LOCAL
  const there = useAnswer('agent.list', isElsewhere && on !== AUTO ? { on } : null).value
  const agent = useEngine(({ agents }) => agents?.find((each) => each.name === name))
  const isMissing = (isElsewhere ? there?.find((each) => each.name === name) : agent)?.path === null
  useEffect(refreshAgents, [])
  const input = {
    agent: name,
    model: (agent?.takesModel && draft.model.trim()) || undefined,
    permissions: (agent?.takesPermissions && draft.permissions) || undefined,
  }
  return {
    agent,
    input,
    warning:
      agent && isMissing
        ? `${agent.label} is not installed${isElsewhere ? ` on ${on}` : ''}. ${agent.installHint}`
        : null,
  }
}

export function AgentFields({ agent }: { agent: AgentInfo | undefined }) {
  const draft = useSessionDraft()
  const agents = useEngine((store) => store.agents)
  return (
    <>
      <SelectField
        label="Agent"
        value={agent?.name ?? ''}
        options={agentOptions(agents)}
        onChange={(name) => set({ agent: name, model: '', effort: '', args: '' })}
      />
      <ModelField agent={agent} value={draft.model} onChange={(model) => set({ model })} />
      <SelectField<Permissions | ''>
        label="Permissions"
        disabled={!agent?.takesPermissions}
        value={draft.permissions}
        options={PERMISSION_OPTIONS.map((option) => ({
          ...option,
          disabled: option.value === 'plan' && !agent?.canPlan,
        }))}
        onChange={(permissions) => set({ permissions })}
      />
    </>
  )
}

/** What only a session that a person starts by itself can be given. */
export function EffortAndArguments({ agent }: { agent: AgentInfo | undefined }) {
  const { effort, args } = useSessionDraft()
  return (
    <>
      <EffortField agent={agent} value={effort} onChange={(text) => set({ effort: text })} />
      <div className="col-span-2">
        <TextField label="Extra arguments" placeholder="None" value={args} onChange={(text) => set({ args: text })} />
      </div>
    </>
  )
}
