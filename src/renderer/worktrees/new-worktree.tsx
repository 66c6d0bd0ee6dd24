import { useState } from 'react'
import { openWorktree, useNavigation } from '../app/navigation'
import { call } from '../engine/connection'
import { useEngineState } from '../engine/store'
import { useBranches } from '../new-session/place'
import { Field, Input } from '../ui/fields'
import { FormDialog } from '../ui/form-dialog'
import { BaseField } from './base-field'

export function NewWorktree() {
  const id = useNavigation(({ subject }) => subject)
  const project = useEngineState(({ projects }) => projects.find((each) => each.id === id))
  const { value: refs } = useBranches(project?.path)
  const [branch, setBranch] = useState('')
  const [base, setBase] = useState('')
  async function create() {
    const input = { repo: project?.path, branch: branch.trim(), base: base.trim() || undefined }
    openWorktree((await call('worktree.create', input)).id)
  }
  return (
    <FormDialog
      title={`New worktree in ${project?.name ?? 'a removed project'}`}
      hint="Set up and ready, with no session yet. The branch is made if it is new."
      submit="Create"
      onSubmit={create}
    >
      <div className="grid grid-cols-2 gap-3">
        <Field label="Branch">
          <Input
            required
            placeholder="feature/profile-page"
            value={branch}
            onChange={({ target }) => setBranch(target.value)}
          />
        </Field>
        <BaseField refs={refs} value={base} onChange={setBase} />
      </div>
    </FormDialog>
  )
}
