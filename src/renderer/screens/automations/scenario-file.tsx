import { TextField } from '../../ui/fields'
import { usePathDrop } from '../../ui/file-drop'
import { FormDialog } from '../../common/form-dialog'
import { useFormDraft } from '../../ui/use-form-draft'
import { openScenarios, useScenarioDraft } from '../../common/automations/automations-state'
import { ScenarioFields, startScenario, useScenarioChoices } from './scenario-start'

export function ScenarioFile() {
  const { draft: file, edit, discard } = useFormDraft('scenario file', { path: '' })
  const { draft, project } = useScenarioChoices()
  const drop = usePathDrop(([path = '']) => edit({ path }))
  return (
    <FormDialog
      title="Start a scenario from a file"
      hint="The project, agent and permissions are for members that name none."
      submit="Start"
      onSubmit={() => startScenario(file.path.trim(), { repo: project?.path }).then(discard).then(openScenarios)}
    >
      <TextField
        label="File"
        required
        placeholder="The full path of a TOML file"
        value={file.path}
        onChange={(path) => edit({ path })}
        {...drop.target}
      />
      <TextField
        label="Goal"
        placeholder="The file's own"
        value={draft.goal}
        onChange={(goal) => useScenarioDraft.setState({ goal })}
      />
      <ScenarioFields />
    </FormDialog>
  )
}
