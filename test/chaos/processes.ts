import { readdirSync, readFileSync, readlinkSync } from 'node:fs'
import { isOutOfSight } from '../../src/main/platform/system/process-table'

const ROLES = {
  engine: /\/engine\.cjs/,
  host: /\/pty-host\.cjs/,
  helper: /\/git-worker\.cjs/,
  page: /electron.*--type=renderer/,
  chromium: /electron.*--type=/,
  window: /electron.*entry\.cjs/,
  screen: /^\S*\/(Xvfb|dbus-daemon|dunst) /,
  agent: /^\/bin\/bash \S*\/listener/,
  server: /^sleep infinity/,
}

function unlessGone(read) {
  try {
    return read()
  } catch (error) {
    if (isOutOfSight(error)) return []
    throw error
  }
}

/** Every process of this sandbox and of no other, told by the sandbox's folder in its environment or arguments. */
export function processesOf(sennit) {
  const pids = readdirSync('/proc').map(Number).filter(Number.isInteger)
  return pids.flatMap((pid) =>
    unlessGone(() => {
      const [environment, args] = ['environ', 'cmdline'].map((file) => readFileSync(`/proc/${pid}/${file}`, 'utf8'))
      const command = args.replaceAll('\0', ' ')
      const isOwn = environment.includes(`HOME=${sennit.home}\0`) || command.includes(`dir=${sennit.root}/`)
      const role = Object.keys(ROLES).find((name) => ROLES[name].test(command)) ?? command
      return isOwn ? [{ pid, role, session: /SENNIT_SESSION_NAME=([^\0]+)/.exec(environment)?.[1] }] : []
    }),
  )
}

export const pidsOf = (sennit, role) => processesOf(sennit).flatMap((each) => (each.role === role ? each.pid : []))

export const signal = (pids, name) => pids.forEach((pid) => unlessGone(() => process.kill(pid, name)))

/** What each of a process's descriptors refers to. */
export const descriptorsOf = (pid) =>
  readdirSync(`/proc/${pid}/fd`).flatMap((fd) => unlessGone(() => readlinkSync(`/proc/${pid}/fd/${fd}`)))
