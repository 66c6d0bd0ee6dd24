import { until } from '../sandbox'

/** Sennit finishes some things after it has answered, so a problem counts once it has lasted. */
export const expectNone = (findProblems) =>
  until(
    async () => {
      const problems = await findProblems()
      if (problems.length > 0) throw new Error(problems.slice(0, 20).join('\n'))
      return true
    },
    { timeout: 60_000 },
  )
