/** An engine, a link or the PTY host went away during the call, so it may have happened or not. */
const isCutOff = ({ code, message, hint }) =>
  code === 'engine-unavailable' ||
  message.includes('The PTY host did not answer') ||
  /whether it took effect/.test(hint)

/** What an action gets when another has just deleted, stopped or claimed the same thing, or when its machine is away. */
const isRefusal = ({ code }) => ['not-found', 'conflict', 'unreachable'].includes(code)

/** Resolves to `acknowledged` with the result, to `refused`, or to `unknown`. Any other failure is a fault. */
export const outcomeOf = (call) =>
  call.then(
    (result) => ({ outcome: 'acknowledged', result }),
    (error) => {
      if (isCutOff(error)) return { outcome: 'unknown' }
      if (isRefusal(error)) return { outcome: 'refused' }
      throw error
    },
  )

const ALLOWED_COUNTS = { acknowledged: [1], unknown: [0, 1], refused: [0] }

/** What was asked of Sennit, and what it answered. */
export function createLedger() {
  /** By list, such as one session's notes: the outcome of adding each entry. */
  const lists = new Map()
  const listOf = (name) => lists.get(name) ?? lists.set(name, new Map()).get(name)
  let entries = 0

  return {
    /** By name: `places` holds each of `live`, `trash` and `gone` where the session may be. */
    sessions: new Map(),
    /** Each `{ slug, by }` that was granted. */
    claims: [],
    /** Each message that was handed out as unread. */
    taken: [],
    /** By id, each run of a trigger that has been reported as a success. */
    runs: new Map(),

    /** Has `write` add a text that no other entry has, and that shows when it is cut short. */
    async add(list, write) {
      const entry = `entry-${++entries}-end`
      const { outcome } = await outcomeOf(write(entry))
      listOf(list).set(entry, outcome)
      return outcome
    },

    /** How a list's content differs from what was answered. What it shows of an unknown outcome holds from then on. */
    problemsWith(list, found) {
      const written = listOf(list)
      const counts = new Map()
      for (const entry of found) counts.set(entry, (counts.get(entry) ?? 0) + 1)
      const problems = found.filter((entry) => !written.has(entry)).map((entry) => `"${entry}" was never written`)
      for (const [entry, outcome] of written) {
        const count = counts.get(entry) ?? 0
        if (!ALLOWED_COUNTS[outcome].includes(count))
          problems.push(`${entry} was ${outcome}, and is there ${count} times`)
        else if (count === 1) written.set(entry, 'acknowledged')
      }
      return problems.map((problem) => `In ${list}, ${problem}.`)
    },
  }
}

export const repeated = (items) => {
  const seen = new Set()
  return items.filter((item) => seen.has(item) || !seen.add(item))
}
