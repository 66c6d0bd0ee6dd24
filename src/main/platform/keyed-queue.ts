export type KeyedQueue = <T>(key: string, task: () => Promise<T>) => Promise<T>

/** Tasks with the same key run one after another; others do not wait for them. */
export function keyedQueue(): KeyedQueue {
  const tails = new Map<string, Promise<unknown>>()
  return (key, task) => {
    const result = (tails.get(key) ?? Promise.resolve()).then(task)
    const forget = () => tails.get(key) === tail && tails.delete(key)
    const tail: Promise<unknown> = result.then(forget, forget)
    tails.set(key, tail)
    return result
  }
}
