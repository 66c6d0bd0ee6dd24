import type { Input } from '../../shared/contract'
import type { Session } from '../../shared/session'
import { call } from '../engine/connection'

export type Given = Pick<Input<'session.answer'>, 'decision' | 'text'>

/** Tied to the request that is on screen, which may not be the engine's latest. */
export const answer = ({ id, attention }: Session, given: Given) =>
  call('session.answer', { session: id, request: attention?.id ?? '', ...given })

/** What a key on a card that asks something stands for. */
export function answerOfKey({ attention }: Session, key: string): Given | undefined {
  if (!attention?.answerable) return undefined
  if (attention.kind === 'permission')
    return key === 'A' ? { decision: 'allow' } : key === 'D' ? { decision: 'deny' } : undefined
  const text = attention.detail ? undefined : attention.options?.[Number(key) - 1]
  return text ? { text } : undefined
}
