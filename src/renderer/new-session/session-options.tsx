import { PERMISSIONS, type Permissions } from '../../shared/session'
import type { AgentInfo } from '../../shared/settings'
import { useEngine } from '../engine/store'
import { NameField } from '../sessions/name-field'
import { agentOptions } from '../settings/agent-list'
import { Field, Input, Select } from '../ui/fields'
import { useDraft } from './draft'

const PERMISSION_LABELS: Record<Permissions, string> = {
  ask: 'Ask first',
  edits: 'Accept edits',
  auto: 'Auto',
  bypass: 'Bypass all checks',
}

const set = useDraft.setState

export function SessionOptions({ agent }: { agent: AgentInfo | undefined }) {
  const draft = useDraft()
  const agents = useEngine((store) => store.agents)
  return (
    <div className="grid grid-cols-4 gap-3">
      <NameField placeholder="From the prompt" value={draft.name} onChange={(name) => set({ name })} />
      <Field label="Agent">
        <Select
          value={agent?.name ?? ''}
          options={agentOptions(agents)}
          onChange={(name) => set({ agent: name, model: '' })}
        />
      </Field>
      <Field label="Model">
        <Input
          placeholder="Agent's default"
          disabled={!agent?.takesModel}
          value={draft.model}
          onChange={({ target }) => set({ model: target.value })}
        />
      </Field>
      <Field label="Permissions">
        <Select<Permissions | ''>
          disabled={!agent?.takesPermissions}
          value={draft.permissions}
          options={[
            { value: '', label: "Agent's default" },
            ...PERMISSIONS.map((value) => ({ value, label: PERMISSION_LABELS[value] })),
          ]}
          onChange={(permissions) => set({ permissions })}
        />
      </Field>
    </div>
  )
}
