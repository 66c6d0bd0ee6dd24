import { connect } from 'node:net'
import { sennitPaths } from '../../main/platform/paths'
import { byteStream } from '../../main/platform/sockets'
import { greet } from '../../shared/connection'
import type { Size } from '../../shared/terminal-frames'
import { viewTerminal } from '../../shared/terminal-viewer'
import { printRaw } from '../output'
import type { Key } from './keys'
import { BLANK_SCREEN, outerSize } from './outer-terminal'
import { outputFilter } from './output-filter'

const FIRST_RETRY_MS = 50
const LONGEST_RETRY_MS = 1000

const isSame = (a: Size, b: Size) => a.cols === b.cols && a.rows === b.rows

export type TerminalView = ReturnType<typeof showTerminal>

/** Shows one of the engine's terminals. It keeps trying while that has yet to start, or the engine restarts. */
export function showTerminal(terminal: string, onDrawn: (isWhole: boolean) => void) {
  let filter = outputFilter()
  let size = outerSize()
  let retryMs = FIRST_RETRY_MS
  let retry: NodeJS.Timeout | undefined
  let viewer = open({ claimsSize: true })

  /** Among viewers of different sizes, the last one used decides. */
  function claimSize(): void {
    if (!isSame(size, outerSize())) viewer.resize(outerSize())
  }

  function open({ claimsSize }: { claimsSize: boolean }) {
    let isCurrent = true
    const stream = byteStream(connect(sennitPaths().engineSocket))
    const draw = (start: string, bytes: Uint8Array, parsed: () => void) => {
      printRaw(start + filter.apply(bytes))
      onDrawn(start === BLANK_SCREEN)
      if (filter.isStale) redraw()
      else parsed()
    }
    const token = process.env.SENNIT_TOKEN || undefined
    const opened = viewTerminal(greet(stream, { channel: 'terminal', terminal, token }), {
      onSnapshot(snapshot, parsed) {
        size = snapshot
        filter = outputFilter()
        retryMs = FIRST_RETRY_MS
        // If a redraw claimed the size too, two viewers could take it from each other for ever.
        if (claimsSize) claimSize()
        claimsSize = true
        draw(BLANK_SCREEN, snapshot.bytes, parsed)
      },
      onOutput: (bytes, parsed) => draw('', bytes, parsed),
      onResize(next) {
        const needsReflow = !isSame(next, size) && isSame(next, outerSize())
        size = next
        if (needsReflow) redraw()
      },
      onExit: () => onDrawn(false),
      onClose() {
        if (!isCurrent) return
        retry = setTimeout(() => (viewer = open({ claimsSize: true })), retryMs)
        retryMs = Math.min(retryMs * 2, LONGEST_RETRY_MS)
      },
    })
    return { ...opened, close: () => ((isCurrent = false), clearTimeout(retry), opened.close()) }
  }

  /** A new connection begins with a snapshot. */
  function redraw(): void {
    viewer.close()
    viewer = open({ claimsSize: false })
  }

  return {
    redraw,
    resize: () => (isSame(size, outerSize()) ? redraw() : claimSize()),
    close: () => viewer.close(),
    send(keys: Key[]): void {
      if (keys.some(({ kind }) => kind !== 'other')) claimSize()
      const wanted = keys.filter(({ kind }) => kind !== 'paste-mark' || filter.wantsPasteMarks)
      viewer.input(Buffer.from(wanted.map(({ raw }) => raw).join(''), 'latin1'))
    },
  }
}
