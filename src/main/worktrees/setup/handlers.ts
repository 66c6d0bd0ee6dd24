import { SennitError } from '../../../shared/errors'
import type { Worktree } from '../../../shared/project'
import type { Git } from '../../platform/git'
import type { Handlers, Subjects } from '../../platform/handlers'
import { commitOf } from '../branches'
import type { Worktrees } from '../worktrees'
import { refusalOf, SETUP_KEYS, type Checkout } from './commands'
import type { Setup } from './setup'

export function setupHandlers({ git, worktrees, setup }: { git: Git; worktrees: Worktrees; setup: Setup }) {
  const { commands } = setup

  /** The checkout whose sennit.toml is in the way of a worktree's set-up. It may be an included one. */
  function unapprovedIn(id: string) {
    return worktrees.groupOf(setup.leaderOf(id)).flatMap((worktree) => {
      const checkout = { repo: worktrees.repoOf(worktree) ?? worktree.path, path: worktree.path }
      const { obstacle } = commands.read(checkout, SETUP_KEYS)
      return obstacle ? [{ ...checkout, obstacle }] : []
    })[0]
  }

  const awaitingApproval = (id: string) => (worktrees.get(id).setup === 'approval' ? unapprovedIn(id) : undefined)

  async function setUpAgain({ id, name, kind, missing }: Worktree, reference: string): Promise<Worktree> {
    if (kind === 'main' || kind === 'scratch')
      throw new SennitError('invalid-input', `${name} is no worktree of its own, so it has no set-up.`)
    if (missing) throw new SennitError('not-found', `The folder of ${name} is missing.`, { hint: 'Repair it first.' })
    const file = unapprovedIn(id)?.obstacle
    if (file) throw refusalOf(file, reference)
    await setup.again(id)
    return worktrees.get(id)
  }

  const checkoutOf = ({ repo, worktree }: Subjects['checkout']): Checkout =>
    (worktree && awaitingApproval(worktree.id)) ?? { repo, path: worktree?.path ?? repo }

  async function commandsOf(checkout: Checkout, branch: string | undefined) {
    if (!branch) return commands.read(checkout).commands
    const commit =
      (await commitOf(git, checkout.repo, `refs/heads/${branch}`)) ?? (await commitOf(git, checkout.repo, branch))
    if (!commit) throw new SennitError('not-found', `${checkout.repo} has no branch called "${branch}".`)
    return (await commands.readForLanding(checkout.repo, { name: branch, commit })).commands
  }

  return {
    'project.commands': ({ branch }, { subject }) => commandsOf(checkoutOf(subject), branch),

    'project.settings': (_input, { subject }) => setup.settings.of(subject),
    'project.configure': ({ set, remove }, { subject }) => (setup.settings.change(subject, set, remove), null),

    async 'project.trust'({ hash, branch }, { subject }) {
      const checkout = checkoutOf(subject)
      commands.approve(checkout.repo, (await commandsOf(checkout, branch)).file, hash)
      const approved = await commandsOf(checkout, branch)
      await setup.retryAwaitingApproval(checkout.repo)
      return approved
    },

    async 'setup.retry'({ worktree, skip, again }, { subject }) {
      const { id, name, setup: state } = subject
      if (!state && again && !skip) return setUpAgain(subject, worktree)
      if (!state) throw new SennitError('conflict', `${name} is already set up.`)
      const file = skip ? undefined : awaitingApproval(id)?.obstacle
      if (file && !file.problem) throw refusalOf(file, worktree)
      await (skip ? setup.skip(id) : setup.retry(id, { byAgent: false }))
      return worktrees.get(id)
    },
  } satisfies Partial<Handlers>
}
