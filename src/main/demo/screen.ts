import { on } from 'node:events'
import { emitKeypressEvents, type Key } from 'node:readline'
import { styleText } from 'node:util'

export function paint(style: 'bold' | 'dim' | 'green' | 'red' | 'yellow' | 'cyan', text: string): string {
  return styleText(style, text)
}

export function writeLine(text: string): void {
  process.stdout.write(`${text}\n`)
}

/** OSC 7501, the sequence with which real agents report their state too. */
export function reportState(state: 'idle' | 'working' | 'blocked' | 'done' | 'error', message = '', kind = ''): void {
  const fields = { state, app: 'scripted-demo', kind, msg: Buffer.from(message).toString('base64') }
  const pairs = Object.entries(fields).flatMap(([key, value]) => (value ? [`${key}=${value}`] : []))
  process.stdout.write(`\x1b]7501;${pairs.join(':')}\x1b\\`)
}

/** Keys typed while a script works are dropped, so that none can answer a question that is yet to be asked. */
export function takeKeyboard(): void {
  emitKeypressEvents(process.stdin)
  process.stdin.setRawMode(true)
  process.stdin.on('keypress', (_: string, key: Key) => key.ctrl && key.name === 'c' && process.exit(0))
  process.stdin.resume()
}

/** A menu answered with a digit, with y, n or an option and Enter, or with the arrow keys and Enter. Resolves to the index chosen. */
export async function choose(options: string[]): Promise<number> {
  let selected = 0
  let typed = ''
  const draw = (footer: string, { over }: { over: boolean }) => {
    if (over) process.stdout.write(`\x1b[${options.length + 1}F\x1b[J`)
    for (const [index, option] of options.entries()) {
      const line = `${index + 1}. ${option}`
      writeLine(index === selected ? paint('cyan', `  ❯ ${line}`) : `    ${line}`)
    }
    writeLine(paint('dim', `  ${footer}`))
  }
  const instructions = 'Press a number, or ↑ ↓ and Enter.'
  draw(instructions, { over: false })
  const presses: AsyncIterable<(Key | undefined)[]> = on(process.stdin, 'keypress')
  for await (const [, key] of presses) {
    const numbered = typed ? -1 : Number(key?.name) - 1
    if (/^[^\p{Cc}]$/u.test(key?.sequence ?? '')) typed += key?.sequence
    if (numbered in options) selected = numbered
    if (numbered in options || key?.name === 'return' || key?.name === 'enter') break
    if (key?.name !== 'up' && key?.name !== 'down') continue
    selected = (selected + (key.name === 'up' ? options.length - 1 : 1)) % options.length
    draw(instructions, { over: true })
  }
  if (options.includes(typed)) selected = options.indexOf(typed)
  else if (typed === 'n') selected = options.length - 1
  draw(`You chose ${selected + 1}.`, { over: true })
  return selected
}
