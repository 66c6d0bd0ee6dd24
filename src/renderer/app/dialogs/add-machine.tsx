import { split } from 'shlex'
import { FormDialog } from '../../common/form-dialog'
import { showReport } from '../../common/machines/machine-actions'
import { closeAfter } from '../../common/navigation'
import { call } from '../../engine/connection'
import { TextField } from '../../ui/fields'
import { useFormDraft } from '../../ui/use-form-draft'

export function AddMachine() {
  const { draft, edit, discard } = useFormDraft('add machine', { name: '', destination: '', args: '' })
  async function add() {
    const destination = draft.destination.trim() || undefined
    showReport(await call('machine.add', { name: draft.name.trim(), destination, args: split(draft.args) }))
    discard()
  }
  return (
    <FormDialog
      title="Add a machine"
      hint="Installs Sennit there over ssh. It needs Node 22, git and a login by key."
      submit="Add machine"
      onSubmit={() => closeAfter(add())}
    >
      <div className="grid grid-cols-2 gap-3">
        <TextField required label="Name" placeholder="box" value={draft.name} onChange={(name) => edit({ name })} />
        <TextField
          label="Destination"
          placeholder={draft.name.trim() || 'me@host'}
          value={draft.destination}
          onChange={(destination) => edit({ destination })}
        />
      </div>
      <TextField label="Arguments for ssh" placeholder="None" value={draft.args} onChange={(args) => edit({ args })} />
    </FormDialog>
  )
}
