import type { Figure } from '../figure'
import { percentile, timed } from '../timing'

const FLOOD = 20_000

export async function measure(sennit): Promise<Figure[]> {
  const [sender, subscriber] = [await sennit.connect(), await sennit.connect()]
  const delays: number[] = []
  for (let round = 0; round < 300; round++) {
    const waiting = subscriber.call('message.read', { topic: 'one', wait: true, limit: 1 })
    await subscriber.call('message.unread', {})
    delays.push(
      await timed(() => Promise.all([sender.call('message.send', { topic: 'one', body: `m${round}` }), waiting])),
    )
  }

  async function receive(): Promise<void> {
    for (let count = 0; count < FLOOD;)
      count += (await subscriber.call('message.read', { topic: 'many', wait: true, limit: 1000 })).length
  }
  async function publish(): Promise<void> {
    for (let sent = 0; sent < FLOOD; sent += 500) {
      await Promise.all(
        Array.from({ length: 500 }, (_, n) =>
          sender.call('message.send', { topic: 'many', body: `finding ${sent + n}` }),
        ),
      )
    }
  }
  const floodMs = await timed(() => Promise.all([receive(), publish()]))
  return [
    { name: 'message to a waiting subscriber, p95', value: percentile(delays, 95), unit: 'ms', target: { atMost: 5 } },
    {
      name: 'sending and receiving 5,000 messages',
      value: (floodMs / FLOOD) * 5000,
      unit: 'ms',
      target: { atMost: 1000 },
    },
  ]
}
