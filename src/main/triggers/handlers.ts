import { SennitError } from '../../shared/errors'
import type { Trigger } from '../../shared/trigger-schema'
import type { Handlers } from '../platform/handlers'
import { didYouMean } from '../platform/nearest'
import type { Platform } from '../platform/platform'
import type { Sessions } from '../sessions/sessions'
import type { Projects } from '../worktrees/projects'
import { mistakesAmong } from './checks'
import { withTrigger } from './config-edit'
import { publicRun } from './runs'
import type { Triggers } from './triggers'

function invalid(keys: string[], problem: string): SennitError {
  const path = ['definition', ...keys].join('.')
  return new SennitError('invalid-input', `Invalid ${path}: ${problem}`, { field: { path, problem } })
}

export function triggersHandlers(
  needs: Pick<Platform, 'config'> & {
    projects: Pick<Projects, 'locate'>
    sessions: Pick<Sessions, 'get'>
    triggers: Triggers
  },
) {
  const { config, projects, sessions, triggers } = needs

  function named(name: string): Trigger {
    const trigger = triggers.find(name)
    if (trigger) return trigger
    const { path, problem } = config.state()
    const names = triggers.all().map((each) => each.name)
    throw new SennitError('not-found', `There is no trigger called "${name}".`, {
      hint: problem ?? didYouMean(name, names, `Triggers are defined in ${path}.`),
    })
  }

  /** A project that the trigger already named is let through, so that one that has gone blocks no edit and no Undo. */
  async function refuseUnknownProjects(trigger: Trigger, earlier: Trigger | undefined): Promise<void> {
    for (const table of ['watch', 'event', 'action'] as const) {
      const repo = trigger[table]?.repo
      if (!repo || repo === earlier?.[table]?.repo) continue
      await projects.locate(repo).catch((error: unknown) => {
        throw error instanceof SennitError ? invalid([table, 'repo'], error.message) : error
      })
    }
  }

  function write(before: Trigger | undefined, after: Trigger | undefined): void {
    const index = before ? triggers.all().indexOf(before) : triggers.all().length
    config.edit((text) => withTrigger(text, index, before, after))
  }

  return {
    'trigger.list': () => triggers.all().map((trigger) => triggers.statusOf(trigger)),
    'trigger.runs': ({ trigger, limit }) => triggers.runs.latest(named(trigger).name, limit).map(publicRun),

    async 'trigger.run'({ trigger: name, session }) {
      const trigger = named(name)
      const targets = session ? [sessions.get(session)] : trigger.watch ? triggers.boundSessions(trigger) : [undefined]
      if (targets.length === 0 || (!session && trigger.event?.on.startsWith('session:'))) {
        throw new SennitError('not-found', `${trigger.name} has no session to run for.`, {
          hint: 'Name one with --session.',
        })
      }
      const runs = targets.map((each) =>
        triggers.runner.fire(trigger, { cause: 'Run by hand', session: each, byHand: true }),
      )
      return (await Promise.all(runs)).map(publicRun)
    },

    'trigger.pause'({ trigger, paused }) {
      triggers.setPaused(named(trigger).name, paused)
      return triggers.statusOf(named(trigger))
    },

    async 'trigger.save'({ definition, replace }) {
      await refuseUnknownProjects(
        definition,
        replace ? named(replace) : triggers.runs.stateOf(definition.name).removedAs,
      )
      const before = replace ? named(replace) : undefined
      const [mistake] = mistakesAmong(
        triggers.all().filter((each) => each !== before),
        definition,
      )
      if (mistake) throw invalid(...mistake)
      write(before, definition)
      triggers.noteSaved(definition.name, before?.name)
      return triggers.statusOf(named(definition.name))
    },

    'trigger.remove'({ trigger }) {
      const before = named(trigger)
      write(before, undefined)
      // If it is put back, it does not make up for what fell due meanwhile.
      triggers.setPaused(before.name, false)
      return before
    },
  } satisfies Partial<Handlers>
}
