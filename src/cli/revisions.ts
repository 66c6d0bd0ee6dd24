import type { Revision } from '../shared/contract/documents'
import type { JsonOption } from './command'
import { report, tell } from './output'
import { printTable } from './table'

const SHORT_VERSION = 10

export function reportRevisions(options: JsonOption, revisions: Revision[]): void {
  report(options, revisions, () => {
    if (revisions.length === 0) return tell('No history.')
    printTable(revisions, {
      VERSION: ({ version }) => version.slice(0, SHORT_VERSION),
      WHEN: ({ at }) => at,
      BY: ({ by }) => by,
    })
  })
}
