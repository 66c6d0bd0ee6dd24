import picomatch from 'picomatch'
import type { Session } from '../../shared/session'
import { durationMs, type Trigger } from '../../shared/trigger-schema'
import { logFailure } from '../platform/log'
import type { TriggerNeeds } from './actions'
import type { Runner } from './runner'

/** The watcher reports a command's last write a little after the command has ended. */
const AFTER_RUN_MS = 500
/** A formatter changes files once and then no more. A command that changes them again is feeding itself. */
const MOST_RUNS_FROM_OWN_OUTPUT = 2

export interface Binding {
  /** Undefined until the watcher is ready. */
  problem: string | null | undefined
  end(): void
}

function matcherOf({ paths = '**', ignore = [] }: NonNullable<Trigger['watch']>): (file: string) => boolean {
  // As in .gitignore, a pattern with no slash matches at any depth, and a folder stands for all that is in it.
  const anywhere = (globs: string | string[]) =>
    [globs]
      .flat()
      .map((glob) => (glob.includes('/') ? glob.replace(/^\.?\/|\/$/g, '') : `**/${glob}`))
      .flatMap((glob) => [glob, `${glob}/**`])
  return picomatch(anywhere(paths), { dot: true, ignore: anywhere(ignore) })
}

/** Fires a trigger for one session's worktree once saves have stopped for the debounce. */
export function bindWatch(
  services: TriggerNeeds,
  runner: Runner,
  trigger: Trigger,
  { id, worktreePath }: Session,
  onReady: () => void,
): Binding {
  const { watch = {}, action } = trigger
  const matches = matcherOf(watch)
  const debounceMs = durationMs(
    watch.debounce ?? (action.type === 'session' || action.type === 'scenario' ? '30s' : '2s'),
  )
  const files = new Set<string>()
  let timer: NodeJS.Timeout | undefined
  let running = 0
  let lastRunEndedAt = 0
  let couldBeOwnOutput = true
  let echoes = 0

  function fire(): void {
    const session = services.sessions.store.byId(id)
    const firing = {
      cause: `${files.size} ${files.size === 1 ? 'file' : 'files'} changed`,
      session,
      files: [...files].toSorted(),
    }
    echoes = couldBeOwnOutput ? echoes + 1 : 0
    couldBeOwnOutput = true
    files.clear()
    if (echoes > MOST_RUNS_FROM_OWN_OUTPUT)
      return void runner.skip(
        trigger,
        firing,
        `Its own runs keep changing ${firing.files.slice(0, 5).join(', ')}. Add that to ignore.`,
      )
    running++
    runner
      .fire(trigger, firing)
      .catch(logFailure(`Firing ${trigger.name}`))
      .finally(() => (running--, (lastRunEndedAt = Date.now())))
  }

  const binding: Binding = {
    problem: undefined,
    end: () => (clearTimeout(timer), release()),
  }
  const release = services.surveys.watcher.lease(worktreePath, {
    onReady: (problem) => ((binding.problem = problem), onReady()),
    onChange(changed) {
      const wanted = changed.filter((file) => matches(file))
      if (wanted.length === 0) return
      for (const file of wanted) files.add(file)
      const isInRun = action.type === 'command' && (running > 0 || Date.now() - lastRunEndedAt < AFTER_RUN_MS)
      const session = services.sessions.store.byId(id)
      couldBeOwnOutput &&= isInRun && !(session?.status === 'running' && session.inner.run?.reports)
      clearTimeout(timer)
      timer = setTimeout(fire, debounceMs)
    },
  })
  return binding
}
