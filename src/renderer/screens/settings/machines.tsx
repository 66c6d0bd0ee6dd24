import { CloudOff, Server } from 'lucide-react'
import { counted } from '../../../shared/counted'
import { stateInWords, type Machine } from '../../../shared/machine'
import { confirmFirst } from '../../common/confirm'
import { showReport } from '../../common/machines/machine-actions'
import { openDialog } from '../../common/navigation'
import { call } from '../../engine/connection'
import { useEngineState } from '../../engine/store'
import { Button } from '../../ui/button'
import { SettingsSection } from '../../ui/setting-rows'
import { Problem, TextWithCode } from '../../ui/text'
import { useWork } from '../../ui/use-work'

function MachineRow({ machine }: { machine: Machine }) {
  const { name, destination, state, version } = machine
  const count = useEngineState(({ sessions }) => sessions.filter((each) => each.machine === name).length)
  const { busy, problem, start } = useWork()
  const remove = () =>
    confirmFirst({
      title: `Remove ${name}?`,
      text: `Its files stay there.${count > 0 ? ` Its ${counted(count, 'session')} will go on running, out of sight until you add it again.` : ''}`,
      answer: 'Remove machine',
      run: () => call('machine.remove', { machine: name, force: count > 0 }),
    })
  return (
    <article aria-label={name} className="flex items-start gap-2.5 px-4 py-2.5">
      {state === 'unreachable' ? <CloudOff className="mt-0.5 text-danger" /> : <Server className="mt-0.5 text-muted" />}
      <div className="min-w-0 flex-1 wrap-anywhere">
        <p className="font-medium">{name}</p>
        <p className="text-xs text-muted select-text">
          {destination} · Sennit {version} · {counted(count, 'session')} ·{' '}
          <TextWithCode>{stateInWords(machine)}</TextWithCode>
        </p>
        <Problem>{problem}</Problem>
      </div>
      <Button small onClick={() => openDialog('add-project', name)}>
        Add project…
      </Button>
      <Button
        small
        busy={busy}
        onClick={() => start(() => call('machine.upgrade', { machine: name }).then(showReport))}
      >
        {state === 'connected' ? 'Upgrade' : 'Reconnect'}
      </Button>
      <Button small onClick={remove}>
        Remove…
      </Button>
    </article>
  )
}

export function Machines() {
  const machines = useEngineState((state) => state.machines)
  return (
    <SettingsSection title="Other machines">
      {machines.map((machine) => (
        <MachineRow key={machine.name} machine={machine} />
      ))}
      <div className="flex items-center gap-4 px-4 py-2.5">
        <p className="flex-1 text-muted">
          Agents can run on any machine that you reach with ssh, and go on while this one sleeps.
        </p>
        <Button small onClick={() => openDialog('add-machine')}>
          Add machine…
        </Button>
      </div>
    </SettingsSection>
  )
}
