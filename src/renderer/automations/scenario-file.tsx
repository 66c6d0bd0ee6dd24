import { useState } from 'react'
import { Field, Input } from '../ui/fields'
import { useFileDrop } from '../ui/file-drop'
import { FormDialog } from '../ui/form-dialog'
import { openScenarios, useScenarioDraft } from './automations-state'
import { ScenarioFields, startScenario, useScenarioChoices } from './scenario-start'

export function ScenarioFile() {
  const [path, setPath] = useState('')
  const { draft, project } = useScenarioChoices()
  const drop = useFileDrop(([dropped = '']) => setPath(dropped))
  return (
    <FormDialog
      title="Start a scenario from a file"
      hint="The project, agent and permissions are for members that name none."
      submit="Start"
      onSubmit={() => startScenario(path.trim(), { repo: project?.path }).then(openScenarios)}
    >
      <Field label="File">
        <Input
          required
          placeholder="The full path of a TOML file"
          value={path}
          onChange={({ target }) => setPath(target.value)}
          {...drop.target}
        />
      </Field>
      <Field label="Goal">
        <Input
          placeholder="The file's own"
          value={draft.goal}
          onChange={({ target }) => useScenarioDraft.setState({ goal: target.value })}
        />
      </Field>
      <ScenarioFields />
    </FormDialog>
  )
}
