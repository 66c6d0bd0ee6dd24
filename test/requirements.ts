import { spawnSync } from 'node:child_process'
import { existsSync } from 'node:fs'
import { networkInterfaces } from 'node:os'
import { resolve } from 'node:path'
import which from 'which'
import { browserLaunchOptions } from '../e2e/chromium'
import { installedElectron } from '../src/cli/electron-binary'

const root = resolve(import.meta.dirname, '..')
const onPath = (program: string) => which.sync(program, { nothrow: true })

/** Put before a command, runs it with the same files and user, and no network but loopback. */
export const WITHOUT_NETWORK = ['bwrap', '--dev-bind', '/', '/', '--unshare-net', '--die-with-parent'] as const

export function electronPath(): string | undefined {
  return installedElectron(resolve(root, 'node_modules/electron'))
}

export function seesOnlyLoopback(): boolean {
  const addresses = Object.values(networkInterfaces()).flat()
  return process.platform === 'linux' && addresses.every((address) => address?.internal)
}

export const SSHD = '/usr/sbin/sshd'

/** The Node of the other machines in the tests, which has to be 22 or later whatever runs the tests. */
export const machinesNode = () =>
  Number.parseInt(process.versions.node) >= 22 ? process.execPath : resolve(root, '.cache/node-22/bin/node')

/** What some tests need beyond Node, git and a compiler. */
export const REQUIREMENTS = {
  chromium: {
    tests: 'the browser tests',
    fix: 'Put Chromium or Chrome on PATH (apt install chromium).',
    met: () => browserLaunchOptions.executablePath,
  },
  electron: {
    tests: 'the desktop tests',
    fix: 'On Linux, run `npx install-electron` and `apt install xvfb xdotool dbus dunst libnotify4`.',
    met: () => electronPath() && ['Xvfb', 'xdotool', 'dbus-daemon', 'dunst'].every(onPath),
  },
  bubblewrap: {
    tests: 'the tests that need a sandbox or a network namespace',
    fix: 'On Linux, install bubblewrap (apt install bubblewrap) and allow unprivileged user namespaces.',
    met: () => spawnSync(WITHOUT_NETWORK[0], [...WITHOUT_NETWORK.slice(1), 'true']).status === 0,
  },
  tmux: { tests: 'the tests that run in tmux', fix: 'Install tmux.', met: () => onPath('tmux') },
  zsh: { tests: 'the tests of zsh', fix: 'Install zsh.', met: () => onPath('zsh') },
  fish: { tests: 'the tests of fish', fix: 'Install fish.', met: () => onPath('fish') },
  'git-crypt': { tests: 'the tests of git-crypt', fix: 'Install git-crypt.', met: () => onPath('git-crypt') },
  direnv: { tests: 'the tests of direnv', fix: 'Install direnv.', met: () => onPath('direnv') },
  gh: {
    tests: 'the tests of pull requests',
    fix: 'Install gh (apt install gh), then run `npm test`, which needs bubblewrap to cut it off the network.',
    met: () => onPath('gh') && seesOnlyLoopback(),
  },
  machines: {
    tests: 'the tests of other machines',
    fix: 'Install openssh-server and bubblewrap, and on Node 20 put Node 22 in .cache/node-22.',
    met: () => onPath('ssh') && existsSync(SSHD) && existsSync(machinesNode()) && REQUIREMENTS.bubblewrap.met(),
  },
  agents: {
    tests: 'the tests of real agent CLIs',
    fix: 'Run `npx tsx scripts/install-agents.ts`, then `npm test`, which needs bubblewrap to cut them off the network.',
    met: () => existsSync(resolve(root, '.cache/agents/installed.json')) && seesOnlyLoopback(),
  },
}

/** Whether the tests that need this can run. In CI, where nothing may be skipped, it throws instead of saying no. */
export function has(name: keyof typeof REQUIREMENTS): boolean {
  const { met, tests, fix } = REQUIREMENTS[name]
  if (met()) return true
  if (process.env.CI === 'true') throw new Error(`CI may not skip ${tests}. ${fix}`)
  return false
}
