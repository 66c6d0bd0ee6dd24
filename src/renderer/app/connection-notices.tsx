import { CloudOff, FileWarning, KeyRound, LogOut, Snowflake, Unplug } from 'lucide-react'
import { namesInWords } from '../../shared/left-out'
import { desktop } from '../ui/desktop'
import { call, renewEngine, startEngine } from '../engine/connection'
import { useEngine, useEngineState } from '../engine/store'
import { resumeInterrupted } from '../common/sessions/fleet-actions'
import { Button } from '../ui/button'
import { confirmFirst } from '../common/confirm'
import { Banner, EmptyState, Loading } from '../ui/layout'
import { Logo } from '../ui/logo'
import { attempt } from '../ui/toasts'

const RECONNECTING = desktop ? 'Reconnecting…' : 'Reconnecting… If it was stopped, run `sennit engine start`.'

function StartEngine() {
  const isStarting = useEngine(({ connection }) => connection === 'starting')
  if (!desktop) return null
  return (
    <Button small primary busy={isStarting} onClick={startEngine}>
      Start engine
    </Button>
  )
}

/** Fills the window until the engine's state has loaded, or after the engine has refused the token. */
export function Unconnected() {
  const { connection, startFailure } = useEngine()
  return (
    <main className="flex flex-1 flex-col p-4">
      <h1 className="flex items-center gap-2 text-base font-semibold">
        <Logo size={22} />
        Sennit
      </h1>
      {connection === 'connecting' && <Loading>Connecting to the engine…</Loading>}
      {connection === 'forbidden' && (
        <EmptyState
          icon={KeyRound}
          title="This page needs a new link"
          text="Only a link from your own terminal opens your sessions. Run `sennit open --browser` and follow the address it prints."
        />
      )}
      {(connection === 'lost' || connection === 'starting') && (
        <EmptyState icon={Unplug} title="The engine is not running" text={startFailure ?? RECONNECTING}>
          <StartEngine />
        </EmptyState>
      )}
    </main>
  )
}

const offerNewHost = () =>
  confirmFirst({
    title: 'Restart the terminals?',
    text: 'This ends every agent and shell. Their files and conversations are kept, and Resume all continues them.',
    answer: 'Restart terminals',
    run: () => call('engine.replaceHost', {}),
  })

const offerRenewal = () =>
  confirmFirst({
    title: 'Restart and resume every session?',
    text: 'This ends every agent and shell, and cuts off any turn in progress. Each agent then continues its conversation.',
    answer: 'Restart and resume',
    run: () => renewEngine().then(resumeInterrupted),
  })

/** A new engine must be started from the present login. The desktop app can do that, and a browser cannot. */
function LoginEnded() {
  const wayOut = desktop ? 'Restart them to get both back.' : 'Run `sennit engine renew` in a terminal outside Sennit.'
  return (
    <Banner failed icon={LogOut} title="Agents lost DNS and the Keychain when you logged out" text={wayOut}>
      {desktop && (
        <Button small primary onClick={offerRenewal}>
          Restart and resume…
        </Button>
      )}
    </Banner>
  )
}

function AwayMachines() {
  const away = useEngineState(({ machines }) => machines).filter(({ state }) => state === 'unreachable')
  const isMissed = useEngineState(({ sessions }) => sessions.some(({ staleSince }) => staleSince))
  if (!away[0] || !isMissed) return null
  const text = `Agents there carry on, but you will not hear if they need you. ${away[0].problem}`
  return (
    <Banner icon={CloudOff} title={`Cannot reach ${namesInWords(away.map(({ name }) => name))}`} text={text}>
      <Button
        small
        onClick={() => attempt(() => Promise.all(away.map(({ name }) => call('machine.upgrade', { machine: name }))))}
      >
        Try now
      </Button>
    </Banner>
  )
}

export function Banners() {
  const isAway = useEngine(({ connection }) => connection === 'lost' || connection === 'starting')
  const startFailure = useEngine((store) => store.startFailure)
  const isHostAnswering = useEngine((store) => store.isHostAnswering)
  const hasLoginEnded = useEngine((store) => store.hasLoginEnded)
  const problem = useEngineState(({ config }) => config.problem)
  return (
    <>
      {isAway && (
        <Banner failed icon={Unplug} title="Lost the engine" text={startFailure ?? RECONNECTING}>
          <StartEngine />
        </Banner>
      )}
      {!isAway && !isHostAnswering && (
        <Banner
          failed
          icon={Snowflake}
          title="The terminals are not answering"
          text="Screens and statuses stand still. They carry on by themselves if the PTY host comes back."
        >
          <Button small onClick={offerNewHost}>
            Restart terminals…
          </Button>
        </Banner>
      )}
      {!isAway && hasLoginEnded && <LoginEnded />}
      {!isAway && <AwayMachines />}
      {problem && <Banner failed icon={FileWarning} title="The last good config is in force" text={problem} />}
    </>
  )
}
