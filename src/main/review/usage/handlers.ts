import type { Handlers } from '../../platform/handlers'
import type { Usage } from './usage'

export function usageHandlers({ usage }: { usage: Usage }) {
  return { 'usage.tokens': usage.tokens, 'usage.memory': usage.memory } satisfies Partial<Handlers>
}
