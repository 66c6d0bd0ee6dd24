import type { TriggerRun } from '../../shared/contract/triggers'
import type { Trigger } from '../../shared/trigger-schema'
import type { Platform } from '../platform/platform'
import { newId } from '../platform/ids'
import { records } from '../platform/records'
import { rememberedByKey } from '../platform/remembered'
import type { Firing, NamedFiring, TemplateValues } from './templates'

const KEPT_RUNS = 200

/** What is stored about a trigger. `id` is its name. */
interface TriggerState {
  id: string
  paused?: boolean
  /** Up to when its schedule has been dealt with, and which schedule that was. */
  handled?: { at: number; schedule: string }
  /** When its latest runs began, for the rate limit. */
  starts?: number[]
  /** Its definition when the user was last told that its own command sets it off. */
  reportedAsLoop?: string
  /** Its definition when it last left the config. */
  removedAs?: Trigger
}

export type StoredRun = TriggerRun & {
  values?: TemplateValues
  /** The session whose reply it waits for, so that a restarted engine can go on waiting. */
  awaits?: string
  /** Kept until its action begins, so that a restarted engine can still begin it. */
  firing?: Firing
}

export const publicRun = ({ values: _values, awaits: _awaits, firing: _firing, ...run }: StoredRun): TriggerRun => run

export type Runs = ReturnType<typeof createRuns>

export function createRuns({ db, events }: Pick<Platform, 'db' | 'events'>) {
  const states = records<TriggerState>(db, 'trigger_states')
  const pending = rememberedByKey<NamedFiring>(db, 'trigger-firing')
  const insert = db.prepare('INSERT INTO trigger_runs (trigger, data) VALUES (?, ?)')
  const update = db.prepare('UPDATE trigger_runs SET data = ? WHERE id = ?')
  const prune = db.prepare(
    `DELETE FROM trigger_runs WHERE state != 'running' AND id IN (SELECT id FROM trigger_runs WHERE trigger = ? ORDER BY id DESC LIMIT -1 OFFSET ${KEPT_RUNS})`,
  )
  const move = db.prepare('UPDATE trigger_runs SET trigger = ? WHERE trigger = ?')
  const erase = db.prepare("DELETE FROM trigger_runs WHERE state != 'running' AND trigger = ?")
  const select = (rest: string) => {
    const statement = db.prepare<unknown[], { id: number; trigger: string; data: string }>(
      `SELECT id, trigger, data FROM trigger_runs ${rest}`,
    )
    return (...values: unknown[]) =>
      statement.all(...values).map(({ data, ...columns }): StoredRun => ({ ...JSON.parse(data), ...columns }))
  }
  const byId = select('WHERE id = ?')
  const announce = (trigger: string, write?: () => void) => events.commit({ type: 'trigger:changed', trigger }, write)
  const stateOf = (name: string): TriggerState => states.get(name) ?? { id: name }

  return {
    announce,
    stateOf,
    setState: (name: string, changes: Partial<TriggerState>) =>
      announce(name, () => states.put({ ...stateOf(name), ...changes })),
    latest: select('WHERE trigger = ? ORDER BY id DESC LIMIT ?'),
    unfinished: select("WHERE state = 'running'"),
    forget: (name: string) => announce(name, () => (erase.run(name), states.delete(name))),

    rename(from: string, to: string): void {
      const state = states.get(from)
      announce(to, () => {
        move.run(to, from)
        if (state) states.put({ ...state, id: to })
        states.delete(from)
      })
    },

    /** Stores a firing until it has a run, so that a restart does not lose it. */
    keep(this: void, { trigger, firing }: NamedFiring): NamedFiring {
      const key = newId()
      const kept = { trigger, firing: { ...firing, keys: [key] } }
      pending.set(key, kept)
      return kept
    },
    kept: () => pending.entries().map(([, kept]) => kept),

    add(
      trigger: string,
      firing: Firing,
      outcome: Pick<StoredRun, 'state' | 'output' | 'values' | 'firing'>,
    ): StoredRun {
      const fields = { trigger, cause: firing.cause, session: firing.session?.name ?? null, ...outcome }
      const startedAt = new Date().toISOString()
      const run = { id: 0, ...fields, startedAt, endedAt: fields.state === 'running' ? null : startedAt }
      announce(run.trigger, () => {
        run.id = Number(insert.run(run.trigger, JSON.stringify(run)).lastInsertRowid)
        prune.run(run.trigger)
        for (const key of firing.keys ?? []) pending.delete(key)
      })
      return run
    },

    save(run: StoredRun): StoredRun {
      // Its trigger may have been renamed while it ran.
      announce(byId(run.id)[0]?.trigger ?? run.trigger, () => update.run(JSON.stringify(run), run.id))
      return run
    },
  }
}
