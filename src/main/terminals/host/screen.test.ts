import fc from 'fast-check'
import { SerializeAddon } from '@xterm/addon-serialize'
import { expect, test } from 'vitest'
import { Screen, SCROLLBACK_LINES } from './screen'
import { createXterm, parseNow } from './xterm'

const size = { cols: 20, rows: 5 }
const short = fc.constantFrom(
  'text',
  '\r',
  '\n',
  '\t',
  '漢',
  '\x1b[K',
  '\x1b[0m',
  '\x1b[1m',
  '\x1b[44m',
  '\x1b[38;5;9m',
)
const other = fc.constantFrom('\x1b[2;4r', '\x1b[r', '\x1b[H', '\x1b[2A', '\x1b[?1049h', '\x1b[?1049l')
const long = fc.tuple(fc.nat(9), fc.nat(900)).map(([digit, count]) => `line ${digit}\r\n`.repeat(count))

test('skipping output that scrolls away unseen leaves the same screen as parsing all of it', () => {
  const piece = fc.oneof({ arbitrary: short, weight: 6 }, { arbitrary: long, weight: 5 }, other)
  fc.assert(
    fc.property(fc.array(piece, { minLength: 10, maxLength: 30 }), (pieces) => {
      const screen = new Screen({ ...size, content: '', overflowed: false, fullScreen: null })
      const reference = createXterm(size, SCROLLBACK_LINES)
      const serializer = new SerializeAddon()
      reference.loadAddon(serializer)
      for (const text of pieces) {
        screen.write(text)
        parseNow(reference, text)
      }
      expect(screen.serialize({ modes: false, scrollback: true })).toBe(serializer.serialize({ excludeModes: true }))
    }),
  )
})
