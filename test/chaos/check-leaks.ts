import { existsSync, readdirSync } from 'node:fs'
import { join } from 'node:path'
import { repeated } from './ledger'
import { descriptorsOf, pidsOf, processesOf } from './processes'

/** Sockets, pipes and the event loop's own, with the window connected. */
const MOST_UNNAMED = { engine: 30, host: 20 }

/** Standard input and output, and what the event loop keeps in reserve. */
const MOST_OTHER_FILES = 8

const namesIn = (folder) => (existsSync(folder) ? readdirSync(folder) : [])

/** Both lists must hold the same, as many times. */
export function differences(what, found, expected) {
  const missing = [...expected]
  const extra = found.filter((item) => !missing.includes(item) || !missing.splice(missing.indexOf(item), 1))
  return [
    ...extra.map((item) => `${what}: ${item} is left over.`),
    ...missing.map((item) => `${what}: ${item} is missing.`),
  ]
}

/** Each returns what exists and should not, or the reverse, given the live sessions. The trash is empty by then. */
export const LEAK_CHECKS = {
  processes({ sennit }, sessions) {
    const found = processesOf(sennit)
      .filter(({ role }) => !['window', 'page', 'chromium', 'screen'].includes(role))
      .map(({ role, session, pid }) => (role === 'agent' ? `agent ${pid}` : role) + (session ? ` of ${session}` : ''))
    const expected = sessions.flatMap(({ name, pid }) => [`agent ${pid} of ${name}`, `server of ${name}`])
    // The engine has one helper for a while after it has run git.
    const helper = found.includes('helper') ? ['helper'] : []
    return differences('Processes', found, ['engine', 'host', ...helper, ...expected])
  },

  descriptors: ({ sennit }, sessions) =>
    Object.entries(MOST_UNNAMED).flatMap(([role, most]) => {
      // Newer versions of Node give each event loop a ring as well, and its other descriptors are counted.
      const all = pidsOf(sennit, role)
        .flatMap(descriptorsOf)
        .filter((target) => target !== 'anon_inode:[io_uring]')
      const unnamed = all.filter((target) => !target.startsWith('/'))
      const terminals = all.filter((target) => /^\/dev\/(ptmx|pts\/)/.test(target))
      const files = all.filter((target) => target.startsWith(sennit.root) && !target.includes('/logs/'))
      const others = all.length - unnamed.length - terminals.length - files.length
      const isLasting = (file) => /\.(db|db-wal|db-shm|lock|lock-journal)$|\/output\.log$/.test(file)
      return [
        ...(unnamed.length > most ? [`${unnamed.length} sockets and pipes`] : []),
        ...(others > MOST_OTHER_FILES ? [`${others} logs, devices and other files`] : []),
        // Both ends of each terminal.
        ...(terminals.length === (role === 'host' ? 2 * sessions.length : 0)
          ? []
          : [`${terminals.length} terminal ends`]),
        // The thread that writes the conversations has a connection of its own.
        ...repeated(files.filter((file, at) => !/\/conversations\.db(-wal)?$/.test(file) || files.indexOf(file) < at)),
        ...files.filter((file) => !isLasting(file)),
      ].map((held) => `The ${role} holds ${held}.`)
    }),

  async worktrees({ sennit, repo, call, ledger }, sessions) {
    const { paths } = sennit
    const [folders, ids] = [sessions.map(({ worktreePath }) => worktreePath), sessions.map(({ id }) => id)]
    const parent = join(paths.worktrees, 'api')
    const { worktrees } = await call('state.get')
    const branches = sennit.git(repo, 'for-each-ref', '--format=%(refname:short)', 'refs/heads').split('\n')
    const once = [...ledger.sessions.values()].flatMap(({ branch }) => branch ?? [])
    const trash = [paths.trash, join(repo, '.git/sennit-trash')].flatMap(namesIn)
    return [
      ...differences(
        'Folders',
        namesIn(parent).map((name) => join(parent, name)),
        folders,
      ),
      ...differences(
        'Worktrees in git',
        sennit.git(repo, 'worktree', 'list', '--porcelain').match(/(?<=^worktree ).*/gm),
        [repo, ...folders],
      ),
      ...differences(
        'Worktrees in Sennit',
        worktrees.map(({ path, missing }) => (missing ? `${path} (missing)` : path)),
        [repo, ...folders],
      ),
      ...differences('Branches', branches, ['main', ...once]),
      ...differences(
        'Trash',
        [...trash, ...sennit.git(repo, 'for-each-ref', 'refs/sennit/trash').split('\n').filter(Boolean)],
        [],
      ),
      ...differences('Terminal logs', namesIn(paths.terminalLogs), ids),
      ...differences('Launch folders', namesIn(paths.sessions), ids),
    ]
  },
}
