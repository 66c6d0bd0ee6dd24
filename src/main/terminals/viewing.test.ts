import { createHash } from 'node:crypto'
import { expect } from 'vitest'
import { until } from '../../../test/sandbox'
import { numbers, test } from '../../../test/terminal-host'
import { encodeCount, encodeFrame, Frame } from '../../shared/terminal-frames'

test('viewers that attach in the middle of a counter see no gap, repeat or broken character', async ({ host }) => {
  // Each line leaves in two writes, cut at another byte: within a character, or within a colour.
  await host.node(
    'a',
    `let n = 0, done = false
    process.stdin.setRawMode(true).on('data', () => (done = true))
    const print = (bytes) => new Promise((next) => process.stdout.write(bytes, () => setTimeout(next, 2)))
    ;(async () => {
      while (!done && n < 900) {
        const line = Buffer.from('\\x1b[38;5;200m漢😀é' + ++n + '\\x1b[0m\\r\\n')
        await print(line.subarray(0, 1 + (n % 20)))
        await print(line.subarray(1 + (n % 20)))
      }
      console.log('end')
    })()`,
  )
  const viewers = []
  for (const line of [5, 15, 25, 35, 45]) {
    await host.shows('a', `é${line}\n`)
    viewers.push(await host.view('a'))
  }
  await host.shows('a', 'é80\n')
  viewers[0].input('q')
  const lines = (await host.shows('a', 'end')).trimEnd().split('\n')
  const expected = `${numbers(1, Number(lines.at(-2).slice(4))).replace(/\d+/g, '漢😀é$&')}end`
  for (const viewer of viewers) await expect.poll(viewer.text, { timeout: 30_000 }).toBe(expected)
})

test('a query gets exactly one reply with no viewer, one or two, and none on replay', async ({ host }) => {
  // `?` asks everything; `.` prints all that arrived since.
  await host.node(
    'a',
    `let got = '', round = 0
    process.stdin.setRawMode(true).on('data', (bytes) => {
      const text = String(bytes)
      if (text === '#') return process.stdout.write('\\x1b[H\\x1b[6n\\x1b]7501;?\\x1b\\\\\\x1b]11;?\\x07\\x1b]4;196;?\\x07\\x1b[?2004$p\\x1b[c\\x1b[J' + 'asked ' + ++round + '\\r\\n')
      got += text
      if (got.endsWith('..')) console.log(got.replaceAll('\\x1b', '^') + round), (got = '')
    })
    console.log('ready')`,
  )
  await host.shows('a', 'ready')
  const viewers = []
  for (const [round, background] of ['1010/1010/1010', 'ffff/eeee/dddd', 'ffff/eeee/dddd'].entries()) {
    if (round > 0) viewers.push(await host.view('a'))
    viewers[0]?.setColors({ foreground: '#000000', background: '#ffeedd' })
    const type = (keys, viewer = viewers[0]) => (viewer ? viewer.input(keys) : host.terminals.write('a', keys))
    await type('#')
    await host.shows('a', `asked ${round + 1}`)
    await until(() => viewers.every((viewer) => viewer.text().includes(`asked ${round + 1}`)))
    // Each viewer's key follows any reply of its own.
    for (const viewer of [viewers[0], viewers.at(-1)]) await type('.', viewer)
    expect((await host.shows('a', `..${round + 1}`)).split('\n')[1]).toBe(
      `^[1;1R^]7501;?^\\^]11;rgb:${background}^\\^]4;196;rgb:ffff/0000/0000^\\^[?2004;2$y^[?1;2c..${round + 1}`,
    )
  }
})

test('input modes come back only for a live process, and a viewer stays for the next one', async ({ host }) => {
  const modes = ['\x1b[?1002h', '\x1b[?1006h', '\x1b[?2004h', '\x1b[?25l', '\x1b[>5u']
  await host.bash('a', `printf '\\e[?1049h${modes.join('')}drawn'; sleep 600`)
  await host.shows('a', 'drawn')
  const early = await host.view('a')
  for (const mode of modes) expect(early.snapshots[0]).toContain(mode)

  await host.reboot()
  await until(() => early.closed)
  const viewer = await host.view('a')
  await until(() => viewer.exits === 1)
  expect(viewer.text()).toBe('drawn')

  viewer.resize({ cols: 77, rows: 11 })
  await until(() => viewer.screen.cols === 77)
  await host.bash('a', `stty size; printf '\\e[?1003h'; read -s`)
  await until(() => viewer.text() === '11 77' && viewer.screen.modes.mouseTrackingMode === 'any')
  for (const mode of modes) expect(viewer.snapshots.join('')).not.toContain(mode)
  viewer.input('\r')
  await until(() => viewer.exits === 2)
  expect(viewer.screen.modes.mouseTrackingMode).toBe('none')
  await host.terminals.remove('a')
  await until(() => viewer.closed)
})

test('a large paste arrives whole, and only keys make a draft', async ({ host }) => {
  const paste = `\x1b[200~${'漢字 😀 line\r'.repeat(100_000)}\x1b[201~`
  const length = Buffer.byteLength(paste)
  await host.bash('a', `stty raw -echo; echo ready; head -c ${length} | shasum -a 256; cat -v`)
  await host.shows('a', 'ready')
  const viewer = await host.view('a')
  viewer.input(paste)
  await host.shows('a', createHash('sha256').update(paste).digest('hex'))
  expect((await host.state('a')).draft).toBe(true)

  const steps = [
    ['\r', false],
    ['\x1b[I\x1b[<0;3;4M\x1b[O', false],
    ['hi', true],
    ['\x1b\r', true],
    ['\x03', false],
  ]
  for (const [keys, draft] of steps) {
    const before = await host.read('a')
    viewer.input(keys)
    await until(async () => (await host.read('a')) !== before)
    expect((await host.state('a')).draft, JSON.stringify(keys)).toBe(draft)
  }
  await host.terminals.write('a', 'from the engine')
  expect((await host.state('a')).draft).toBe(false)
})

test('a flood spares other terminals, yields to Ctrl+C, and does not wait for a stalled viewer', async ({ host }) => {
  await host.spawn('quiet', 'cat')
  // The echoed ^C may land after an escape and open a string, which the colour reset then ends.
  await host.bash(
    'flood',
    `trap 'printf "\\e[0m\\nstopped\\n"; read' INT; read; yes "$(printf '\\e[31ma\\e[32mb\\e[1G')"`,
  )
  const [stalled, typist] = [await host.view('flood'), await host.view('flood')]
  stalled.stalled = []
  typist.input('\r')
  await until(async () => (await host.read('flood', 200_000, true)).length > 3_000_000)
  await host.terminals.write('quiet', 'still here')
  await host.shows('quiet', 'still here')
  typist.input('\x03')
  await host.shows('flood', 'stopped')

  const held = stalled.stalled
  stalled.stalled = null
  for (const parse of held) parse()
  await until(() => stalled.text().endsWith('stopped') && stalled.text().split('\n').length > 1_000)
  expect(stalled.snapshots.length).toBeGreaterThan(1)
})

test('a viewer that sends nonsense harms nothing', async ({ host }) => {
  await host.spawn('a', 'cat')
  const stream = await host.stream('a')
  const closed = new Promise((resolve) => stream.onClose(resolve))
  stream.onData(() => {})
  for (const type of [Frame.resize, Frame.parsed, Frame.colors, 99]) stream.write(encodeFrame(type, Uint8Array.of(1)))
  stream.write(encodeFrame(Frame.resize, Uint8Array.of(255, 255, 0, 0)))
  stream.write(Uint8Array.of(Frame.input, ...encodeCount(2 ** 31)))
  await closed
  const { screen, input } = await host.view('a')
  expect([screen.cols, screen.rows]).toEqual([1_000, 1])
  input('fine')
  await host.shows('a', 'fine')
})
