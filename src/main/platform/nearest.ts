import { closest, distance } from 'fastest-levenshtein'

/** "Did you mean …?" if one of the names is close to the word, and otherwise `fallback`. */
export function didYouMean(word: string, names: string[], fallback: string): string {
  const best = names.length > 0 ? closest(word, names) : undefined
  return best && distance(word, best) <= Math.max(2, word.length / 3) ? `Did you mean "${best}"?` : fallback
}
