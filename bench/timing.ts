export function percentile(samples: number[], percent: number): number {
  return samples.toSorted((a, b) => a - b)[Math.ceil((samples.length * percent) / 100) - 1] ?? Number.NaN
}

export function median(samples: number[]): number {
  return percentile(samples, 50)
}

/** How many milliseconds `work` takes. */
export async function timed(work: () => unknown): Promise<number> {
  const start = performance.now()
  await work()
  return performance.now() - start
}

/**
 * The median of each contender's samples. They take turns, so that a noisy minute hits all alike, and a first round
 * that only warms caches is left out.
 */
export async function inTurn(rounds: number, contenders: ((round: number) => Promise<number>)[]): Promise<number[]> {
  const samples = contenders.map((): number[] => [])
  for (let round = 0; round <= rounds; round++) {
    for (const [index, sample] of contenders.entries()) samples[index]?.push(await sample(round))
  }
  return samples.map((all) => median(all.slice(1)))
}
