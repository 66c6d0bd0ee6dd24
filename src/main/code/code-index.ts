import type { Platform } from '../platform/platform'
import type { Surveys } from '../worktrees/watch/surveys'

export type CodeIndex = ReturnType<typeof createCodeIndex>

/** A `[[code:…]]` reference, resolved. */
export interface CodeReference {
  path: string
  name: string
  kind: string
  line: number
  signature: string
  source: string
  callers: { path: string; name: string; line: number; guess: boolean }[]
  callees: { path: string; name: string; line: number; guess: boolean }[]
}

export function createCodeIndex(_services: Platform & { watcher: Surveys['watcher'] }) {
  return {
    /** `reference` is `path::name` or `path::kind::name`. Null if the checkout has no such symbol. */
    resolve: async (_checkout: string, _reference: string): Promise<CodeReference | null> => null,
  }
}
