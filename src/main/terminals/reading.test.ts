import { readdirSync, statSync } from 'node:fs'
import { join } from 'node:path'
import { expect } from 'vitest'
import { until } from '../../../test/sandbox'
import { numbers, test } from '../../../test/terminal-host'

test('the end of the output is never lost, however busy the host is', async ({ host }) => {
  const ids = Array.from({ length: 30 }, (_, index) => `t${index}`)
  await Promise.all(ids.map((id) => host.bash(id, 'seq 20000; exit 3')))
  for (const id of ids) {
    expect(await host.exit(id)).toEqual({ code: 3, signal: null })
    expect(await host.read(id, 20_000, true)).toBe(numbers(1, 20_000).replaceAll('\n', '\r\n'))
  }
})

test('read gives text as a person saw it, with wrapped lines joined, also after a reboot', async ({ host }) => {
  const long = 'word '.repeat(100) + '漢字'.repeat(90)
  await host.bash('a', `printf '\\e[31mred\\e[0m\\n10%%\\r100%%\\n%s\\n$ ' '${long}'; sleep 600`)
  const expected = `red\n100%\n${long}\n$`
  expect(await host.shows('a', '$')).toBe(expected)
  expect(await host.read('a', 2)).toBe(`${long}\n$`)
  expect(await host.read('a', 0)).toBe('')
  await host.reboot()
  expect(await host.read('a')).toBe(expected)
  expect(await host.read('a', 9, true)).toBe(`\x1b[31mred\x1b[0m\r\n10%\r100%\r\n${long}\r\n$ `)
  await host.bash('a', 'echo again')
  await host.exit('a')
  expect(await host.read('a')).toBe(`${expected}\nagain\n`)
  expect(await host.read('never-ran')).toBe('')
})

test('a full-screen program leaves its last screen, in its place among the other lines', async ({ host }) => {
  const draw = `printf '\\e[?1049h\\e[Hold\\e[2J\\e[3;1Hbottom\\e[1;1Htop'`
  await host.bash('a', `echo before; ${draw}; read -s; printf '\\e[2J\\e[?1049l'; echo after`)
  expect(await host.shows('a', 'top')).toBe('before\ntop\n\nbottom\n')
  await host.terminals.write('a', '\r')
  await host.exit('a')
  expect(await host.read('a')).toBe('before\ntop\n\nbottom\nafter\n')
  await host.reboot()
  expect(await host.read('a')).toBe('before\ntop\n\nbottom\nafter\n')
})

test('a huge log is capped and private, and read reaches far beyond the scrollback', async ({ host }) => {
  await host.bash('../a', 'seq 3000000')
  await host.exit('../a')
  expect(await host.read('../a', 3)).toBe(numbers(2_999_998, 3_000_000))
  expect(await host.read('../a', 20_000)).toBe(numbers(2_980_001, 3_000_000))

  const [name, ...others] = readdirSync(host.paths.terminalLogs)
  expect(others).toEqual([])
  const folder = join(host.paths.terminalLogs, name)
  const files = readdirSync(folder).map((file) => statSync(join(folder, file)))
  expect(files.reduce((sum, { size }) => sum + size, 0)).toBeLessThan(16_100_000)
  for (const { mode } of [statSync(folder), ...files]) expect(mode & 0o077).toBe(0)

  await host.reboot()
  expect(await host.read('../a', 5_000)).toBe(numbers(2_995_001, 3_000_000))
  await host.terminals.remove('../a')
  expect(readdirSync(host.paths.terminalLogs)).toEqual([])
})

test('follow joins past and present without gap or repeat, and ends with the process or when told', async ({
  host,
}) => {
  await host.bash('a', 'for i in $(seq 3000); do echo $i; [ $i = 1500 ] && read -s; done; sleep 0.2; seq 3001 9000')
  await host.shows('a', '1500')
  const texts = { plain: '', raw: '', dropped: '' }
  const dropping = new AbortController()
  const follow = (name, signal = new AbortController().signal) =>
    host.terminals.follow('a', { lines: 10_000, raw: name === 'raw', signal }, (text) => (texts[name] += text))
  const dropped = follow('dropped', dropping.signal)
  await until(() => texts.dropped)
  dropping.abort()
  await dropped
  await host.terminals.write('a', '\r')
  await Promise.all([follow('plain'), follow('raw')])
  expect(texts.plain).toBe(numbers(1, 9_000))
  expect(texts.raw).toBe(numbers(1, 9_000).replaceAll('\n', '\r\n'))
  expect(texts.dropped).toBe(numbers(1, 1_500))
})
