import { useMemo } from 'react'
import type { Project } from '../../shared/project'
import { PERMISSIONS, type Permissions } from '../../shared/session'
import type { AgentInfo } from '../../shared/settings'
import { useEngine, useEngineState } from '../engine/store'
import { useAnswer } from '../engine/use-answer'
import { agentOptions } from '../settings/agent-list'
import { Field, Input, Select } from '../ui/fields'
import { chooseProject, useDraft } from './draft'

const PERMISSION_LABELS: Record<Permissions, string> = {
  ask: 'Ask first',
  edits: 'Accept edits',
  auto: 'Auto',
  bypass: 'Bypass all checks',
}

const set = useDraft.setState

export function SessionOptions({ project, agent }: { project: Project; agent: AgentInfo | undefined }) {
  const draft = useDraft()
  const projects = useEngineState((state) => state.projects)
  const agents = useEngine((store) => store.agents)
  const { value: refs } = useAnswer(
    'project.branches',
    useMemo(() => ({ repo: project.path }), [project.path]),
  )
  return (
    <div className="grid grid-cols-3 gap-3">
      <Field label="Project">
        <Select
          value={project.id}
          options={projects.map(({ id, name }) => ({ value: id, label: name }))}
          onChange={chooseProject}
        />
      </Field>
      <Field label="Base">
        <Input
          list="branches"
          placeholder={refs?.defaultBase}
          value={draft.base}
          onChange={({ target }) => set({ base: target.value })}
        />
      </Field>
      <Field label="Name">
        <Input
          placeholder="From the prompt"
          value={draft.name}
          onChange={({ target }) => set({ name: target.value })}
        />
      </Field>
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
      <datalist id="branches">
        {refs?.branches.map((branch) => (
          <option key={branch}>{branch}</option>
        ))}
      </datalist>
    </div>
  )
}
