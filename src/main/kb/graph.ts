import { isClosed, type DocumentSummary } from '../../shared/kb'
import { idOf } from './body'
import { namedBy, type Entry } from './entry'

export type Graph = ReturnType<typeof createGraph>

/** The documents of one knowledge base and how they name each other, in memory. */
export function createGraph() {
  const entries = new Map<string, Entry>()
  /** The same entries under their exact slugs, which is how nearly every link is written. */
  const exact = new Map<string, Entry>()
  const namers = new Map<string, Set<Entry>>()
  const get = (slug: string) => exact.get(slug) ?? entries.get(idOf(slug))
  const namersOf = (slug: string) => [...(namers.get(idOf(slug)) ?? [])]
  /** One that does not exist blocks too: it is more likely a slip of the pen than finished. */
  const openBlockersOf = ({ blockedBy }: Entry) => blockedBy.filter((slug) => !isClosed(get(slug)?.status ?? null))

  function remove(slug: string): void {
    const old = exact.get(slug)
    if (!old) return
    for (const target of namedBy(old)) namers.get(idOf(target))?.delete(old)
    entries.delete(idOf(slug))
    exact.delete(slug)
  }

  return {
    get,
    remove,
    namersOf,
    openBlockersOf,
    all: () => [...entries.values()],
    dependantsOf: (slug: string) =>
      namersOf(slug).filter(({ blockedBy }) => blockedBy.some((blocker) => get(blocker) === get(slug))),

    put(entry: Entry): void {
      remove(entry.slug)
      entries.set(idOf(entry.slug), entry)
      exact.set(entry.slug, entry)
      for (const target of namedBy(entry))
        namers.set(idOf(target), (namers.get(idOf(target)) ?? new Set<Entry>()).add(entry))
    },

    summaryOf(entry: Entry): DocumentSummary {
      const { slug, title, type, status, priority, tags, assignee, blockedBy, parent, criteria, updatedAt } = entry
      return {
        slug,
        title,
        type,
        status,
        priority,
        tags,
        assignee,
        blockedBy,
        openBlockers: openBlockersOf(entry),
        parent,
        criteria,
        updatedAt,
      }
    },

    /** Open documents that wait on a blocking cycle: what is left once all that can be finished in turn is taken away. */
    deadlocked(): Entry[] {
      const waiting = new Set(
        [...entries.values()].filter(({ status, blockedBy }) => blockedBy.length > 0 && !isClosed(status)),
      )
      const isWaiting = (entry: Entry | undefined) => entry !== undefined && waiting.has(entry)
      const queue = [...waiting]
      for (const entry of queue)
        if (!entry.blockedBy.map(get).some(isWaiting) && waiting.delete(entry))
          queue.push(...namersOf(entry.slug).filter(isWaiting))
      return [...waiting]
    },

    /** The chain by which a document would come to block itself, if it had these blockers. */
    cycleThrough(slug: string, blockers: string[]): string[] | null {
      const reachedFrom = new Map(blockers.map((blocker) => [idOf(blocker), slug]))
      for (const id of reachedFrom.keys()) {
        if (id === idOf(slug)) {
          const chain = [slug]
          for (let at = reachedFrom.get(id); at && at !== slug; at = reachedFrom.get(idOf(at))) chain.unshift(at)
          return [slug, ...chain]
        }
        const entry = entries.get(id)
        for (const next of entry?.blockedBy ?? [])
          if (entry && !reachedFrom.has(idOf(next))) reachedFrom.set(idOf(next), entry.slug)
      }
      return null
    },
  }
}
