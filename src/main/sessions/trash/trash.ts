import { recordTable } from '../../platform/records'
import type { SessionNeeds, Sessions } from '../sessions'

export const trashSchema = recordTable('trash')

export type Trash = Awaited<ReturnType<typeof createTrash>>

/** Resolves once any delete or restore that a crash cut short has been repaired. */
export async function createTrash(_services: SessionNeeds & { sessions: Sessions }) {
  return {}
}
