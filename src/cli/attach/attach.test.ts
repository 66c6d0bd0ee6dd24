import { readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { describe, expect } from 'vitest'
import { defineEchoAgent } from '../../../test/cli-process'
import { test } from '../../../test/fixtures'
import { addPuppet } from '../../../test/puppet'
import { has } from '../../../test/requirements'
import { until } from '../../../test/sandbox'
import { openTmux } from '../../../test/tmux'

const MODES = '#{alternate_on}#{mouse_any_flag}#{keypad_cursor_flag}#{cursor_flag}'

describe.runIf(has('tmux'))('in a terminal', () => {
  test('a person moves between sessions, resumes one and outlasts a restart', async ({ sennit, repo }) => {
    defineEchoAgent(sennit)
    await sennit.cli('new', 'docs', '--repo', repo, '--prompt', 'write')
    const { enter, press, shows, tmux } = openTmux(sennit, repo)
    enter('sennit new auth --prompt first')
    await shows('heard <first>')
    enter('日本語 🙂')
    await shows('heard <日本語 🙂>')
    press('C-b', 'n')
    expect(await shows('heard <write>')).not.toContain('heard <first>')
    press('C-b', 'o')
    await shows('No session is named orchestrator')

    press('C-b', 'w')
    await shows(/> docs +done +api +did write/)
    await sennit.cli('status', '--session', 'auth', 'Half way')
    await shows(/auth +done +api +Half way/)
    press('Down', 'Enter')
    await shows('heard <first>')

    await sennit.cli('engine', 'restart')
    await sennit.cli('type', 'auth', 'after')
    await shows('heard <after>')
    enter('quit')
    await shows('auth has stopped')
    press('Enter')
    await sennit.reaches('auth', { status: 'idle' })

    await sennit.cli('rename', 'docs', 'orchestrator')
    press('C-b', 'w')
    await shows('  orchestrator  done')
    press('C-b', 'o')
    await shows('heard <write>')
    await sennit.cli('engine', 'stop', '-f')
    await shows(/sennit new auth[^]*The engine has stopped/)
    expect(tmux('display', '-p', MODES)).toBe('0001\n')
  })

  test('a program gets its size, keys and pastes, and leaves the terminal as it was', async ({ sennit, repo }) => {
    const order = addPuppet(sennit)
    const typed = join(sennit.root, 'typed')
    await sennit.cli('new', 'auth', '--repo', repo)
    const { enter, press, type, shows, tmux } = openTmux(sennit, repo)
    const attach = `sh -c 'echo $$ > ../pid; exec sennit attach'; echo "left with $?"`
    enter(`stty -g > ../before; ${attach}`)
    order('auth', 'seq 1 100; printf "\\033[?1049h\\033[Hfull screen"')
    expect(await shows('full screen')).not.toContain('99')
    order('auth', 'printf "\\033[?1049l"')
    expect(await shows('99\n100')).not.toContain('left with')
    press('C-b', '[')
    await shows('PgUp')
    press('g')
    await shows('started:')
    press('q')
    await shows('99\n100')

    tmux('resize-window', '-x', '90', '-y', '20')
    order('auth', 'until [ "$(stty size)" = "20 90" ]; do sleep 0.05; done; echo resized')
    await shows('resized')
    order('auth', `stty raw -echo; printf "\\033[?1;1000;2004h\\033[?25l\\033[>1u\\033[5nready"; cat > '${typed}'`)
    await shows('ready')
    const paste = `\x02d${'é'.repeat(100_000)}`
    writeFileSync(join(sennit.root, 'paste'), paste)
    tmux('load-buffer', join(sennit.root, 'paste'), ';', 'paste-buffer', '-p')
    press('C-b', 'C-b', 'x')
    await until(() => readFileSync(typed, 'utf8').endsWith('x'))
    expect(readFileSync(typed, 'utf8')).toBe(`\x1b[0n\x1b[200~${paste}\x1b[201~\x02x`)
    expect(tmux('display', '-p', MODES)).toBe('1110\n')
    type('\x1b[98;5u\x1b[100u')
    await shows(/stty -g[^]*left with 0/)
    expect(tmux('display', '-p', MODES)).toBe('0001\n')

    enter(attach)
    await shows('ready')
    process.kill(Number(readFileSync(join(repo, '../pid'), 'utf8')))
    await shows('left with 143')
    expect(tmux('display', '-p', MODES)).toBe('0001\n')
    enter('stty -g | cmp - ../before; echo "differs: $?"')
    await shows('differs: 0')
  })

  test('a set-up is approved as shown, watched, and retried after it fails', async ({ sennit }) => {
    defineEchoAgent(sennit)
    const repo = sennit.repo('api', { 'sennit.toml': 'setup = "echo got $((6 * 7)); test -e ~/online"\n' })
    const { enter, press, shows } = openTmux(sennit, repo)
    enter('sennit new auth --prompt first')
    await shows(/test -e ~\/online[^]*Go ahead\?/)
    enter('n')
    await shows('a shows it')
    press('a')
    await shows(/Go ahead\?[^]*Go ahead\?/)
    enter('y')
    await shows(/got 42[^]*Set-up failed/)
    writeFileSync(join(sennit.home, 'online'), '')
    press('r')
    await shows('heard <first>')
  })
})
