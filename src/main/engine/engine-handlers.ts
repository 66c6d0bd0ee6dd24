import { version } from '../../../package.json'
import { SennitError } from '../../shared/errors'
import { compareVersions } from '../platform/build'
import { writeInBackground } from '../platform/disk-full'
import type { Handlers } from '../platform/handlers'
import type { Lifetime } from '../platform/lifetime'
import { setTomlValue } from '../platform/toml-edit'
import type { Services } from './services'
import type { Tokens } from './tokens'

const snakeCase = (key: string) => key.replaceAll(/[A-Z]/g, (letter) => `_${letter.toLowerCase()}`)

/** `exit` ends the process once pending replies have been written. */
export function engineHandlers(
  services: Services,
  { tokens, lifetime, exit }: { tokens: Tokens; lifetime: Lifetime; exit: () => void },
) {
  const { config, events, paths, terminals, projects, worktrees, agents, sessions, origin, loginCheck } = services
  const startedAt = new Date().toISOString()
  const announceHost = () =>
    writeInBackground('Announcing the state of the PTY host', () =>
      events.commit({ type: 'host:changed', answering: !terminals.hostFault() }),
    )
  events.onLocal('host:fault-changed', announceHost, lifetime)
  events.onLocal('login:ended', announceHost, lifetime)

  return {
    'state.get': () => ({
      config: config.state(),
      seq: events.latest(),
      at: events.timeOf(events.latest()),
      projects: projects.all(),
      worktrees: worktrees.all(),
      sessions: sessions.all(),
      machines: services.machines.list(),
    }),

    async 'events.follow'({ since, sinceAt }, { signal, send }) {
      for await (const batch of events.follow(since ?? events.latest(), signal, sinceAt)) await send(batch)
      return null
    },

    'settings.set'({ defaultAgent, ...ui }) {
      const changes = Object.entries(ui).map(([key, value]) => ({ path: ['ui', snakeCase(key)], value }))
      if (defaultAgent) changes.push({ path: ['default_agent'], value: agents.named(defaultAgent).name })
      config.edit((text) => changes.reduce((edited, { path, value }) => setTomlValue(edited, path, value), text))
      return config.state()
    },

    'browser.access': () => ({ origin, token: tokens.browserToken, singleUseToken: tokens.issueSingleUse() }),

    'engine.status': () => ({
      pid: process.pid,
      ptyHostPid: terminals.hostPid(),
      ptyHostAnswering: !terminals.hostFault(),
      loginEnded: loginCheck.fault() !== null,
      version,
      port: Number(new URL(origin).port),
      home: paths.home,
      startedAt,
      liveSessions: sessions.countLive(),
    }),

    async 'engine.replaceHost'() {
      await terminals.replaceHost()
      await sessions.catchUp()
      return null
    },

    async 'engine.stop'({ keepAgents, callerVersion = version }) {
      if (keepAgents && compareVersions(callerVersion, version) < 0) {
        throw new SennitError(
          'version-mismatch',
          `The engine is version ${version}, newer than this ${callerVersion}.`,
          {
            hint: 'Restart it with the newer `sennit`.',
          },
        )
      }
      if (keepAgents) await terminals.release()
      else {
        // Recorded first, so that what agents report as they are ended does not count. If it cannot be, the next start does.
        writeInBackground('Recording the end of the sessions', sessions.markAllInterrupted)
        await Promise.all([terminals.shutDown(), services.triggers.runner.endCommands()])
      }
      exit()
      return null
    },
  } satisfies Partial<Handlers>
}
