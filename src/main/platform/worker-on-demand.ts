import type { Lifetime, Timer } from './lifetime'

/** A thread or a process. */
interface Stoppable {
  on(event: string, listener: () => void): unknown
  terminate(): unknown
}

/**
 * Returns a function that runs a task with a worker. The worker starts on demand, is replaced if it dies, and
 * ends after `idleMs` without a task, which gives its memory back.
 */
export function workerOnDemand<Worker extends Stoppable>(start: () => Worker, idleMs: number, lifetime: Lifetime) {
  let worker: Worker | undefined
  let idle: Timer | undefined
  let running = 0

  function stop(which = worker): void {
    if (which === worker) worker = undefined
    which?.terminate()
  }
  lifetime.defer(stop)

  return async <Result>(task: (worker: Worker) => Promise<Result>): Promise<Result> => {
    if (!worker) {
      const started = (worker = start())
      for (const event of ['error', 'exit']) started.on(event, () => stop(started))
    }
    idle?.cancel()
    running++
    return task(worker).finally(() => --running === 0 && (idle = lifetime.after(idleMs, stop)))
  }
}
