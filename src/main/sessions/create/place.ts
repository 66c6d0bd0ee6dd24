import { SennitError } from '../../../shared/errors'
import type { Worktree } from '../../../shared/project'
import type { Caller, Place } from '../../platform/handlers'
import type { Draft } from '../../worktrees/maker'
import { requireSandbox } from '../mirror/confine'
import type { Uses } from '../uses'
import type { CreateRequest } from './request'

/** How a new session gets its place. Planning makes nothing; `make` does. */
export interface PlacePlan {
  repo: string | null
  mirrorOf?: string
  make(name: string, like?: Draft): Promise<Draft> | Draft
}

export function placePlanner(needs: Uses<'environment' | 'store' | 'everywhere' | 'worktrees'>) {
  const { store, worktrees } = needs
  const groupOf = (id: string): ReturnType<Draft['keep']> => [worktrees.get(id), ...worktrees.groupOf(id).slice(1)]
  const makingNothing = (keep: Draft['keep']) => () => ({ paths: [], keep, undo: () => Promise.resolve() })

  function existing(worktree: Worktree, { isShared }: { isShared: boolean }): PlacePlan {
    function keep() {
      const rival = store.inWorktree(worktree.id).find(({ status, mirrorOf }) => status !== 'stopped' && !mirrorOf)
      if (rival && worktree.kind === 'main' && !isShared) {
        throw new SennitError('conflict', `${rival.name} is already working in ${worktree.path}.`, {
          hint: 'Stop it, give the new session its own worktree, or share the checkout with --allow-concurrent.',
          windowHint: 'Stop it, choose New worktree, or turn on Share the checkout.',
        })
      }
      return groupOf(worktree.id)
    }
    return { repo: worktrees.repoOf(worktree), make: makingNothing(keep) }
  }

  /** For a mirror of a session that is saved in the same transaction, and so has no worktree yet. */
  async function besideSibling(id: string, repo: string | null): Promise<PlacePlan> {
    await requireSandbox(needs)
    return { repo, mirrorOf: id, make: makingNothing(() => groupOf(store.get(id).worktreeId)) }
  }

  /** What a request asks of a new worktree. */
  function wishesOf({ branch, base, upstreamOnly, fork }: CreateRequest, caller: Caller) {
    const agent = caller.kind === 'agent' ? needs.everywhere.byId(caller.session) : undefined
    const parent = worktrees.byId(agent?.worktreeId ?? '')
    const byAgent = caller.kind === 'agent' || fork !== undefined
    return { branch, base, upstreamOnly, commit: fork?.commit, forkOwner: fork?.owner, byAgent, parent }
  }

  async function plan(place: Place, request: CreateRequest, caller: Caller): Promise<PlacePlan> {
    switch (place.kind) {
      case 'mirror':
        await requireSandbox(needs)
        return { ...existing(worktrees.get(place.source.worktreeId), { isShared: true }), mirrorOf: place.source.id }
      case 'scratch':
        return { repo: null, make: worktrees.makeScratch }
      case 'existing-worktree':
        return existing(place.worktree, { isShared: request.allowConcurrent ?? false })
      case 'new-worktree': {
        const wishes = wishesOf(request, caller)
        return {
          repo: place.repo,
          make: (name, like) => worktrees.make(place.repo, { ...wishes, name, starts: like?.starts }),
        }
      }
    }
  }

  return { plan, wishesOf, besideSibling }
}
