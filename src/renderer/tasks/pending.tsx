import { CircleAlert } from 'lucide-react'
import { EmptyState, Loading } from '../ui/layout'

/** Stands in for an answer that has not come, or was refused. */
export function Pending({ error }: { error: string | undefined }) {
  return error ? (
    <EmptyState icon={CircleAlert} title="This could not be read" text={error} />
  ) : (
    <Loading>Loading…</Loading>
  )
}
