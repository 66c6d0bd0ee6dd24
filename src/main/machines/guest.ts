import type { Duplex } from 'node:stream'
import { version } from '../../../package.json'
import { clientOfGreeted } from '../../shared/engine-client'
import { explain, SennitError } from '../../shared/errors'
import { HUB } from '../../shared/machine'
import type { Agents } from '../agents/catalog'
import { compareVersions } from '../platform/build'
import type { Handlers } from '../platform/handlers'
import type { Lifetime } from '../platform/lifetime'
import type { Platform } from '../platform/platform'
import { rememberedByKey } from '../platform/remembered'
import { byteStream } from '../platform/sockets'
import type { Elsewhere } from '../sessions/elsewhere'
import type { Participants } from '../sessions/participants'
import { checkGit } from '../system/doctor'
import type { Projects } from '../worktrees/projects'
import type { Setup } from '../worktrees/setup/setup'
import type { Worktrees } from '../worktrees/worktrees'
import { engineId, ownHub } from './identity'
import { createPeer } from './peer'
import type { Replica } from './replica'

export type GuestNeeds = Pick<Platform, 'db' | 'git' | 'events' | 'config' | 'environment' | 'peers'> & {
  agents: Agents
  projects: Projects
  worktrees: Worktrees
  setup: Setup
  elsewhere: Elsewhere
  participants: Participants
}

/** This engine as one of a hub's machines. It never calls out: the hub connects, and lends it a stream to call on. */
export function createGuest(needs: GuestNeeds, replica: Replica, lifetime: Lifetime) {
  const { db, events, config, environment, peers, agents, projects, worktrees, setup, elsewhere, participants } = needs
  const [hub, formerHub] = [ownHub(db), ownHub(db, 'former-hub')]
  const peer = createPeer('The hub', () => 'The machine that added this one is asleep or offline.', lifetime)
  /** By session, what the hub last had to tell it, for a launch while the hub is away. */
  const briefings = rememberedByKey<string | null>(db, 'hub-briefing')
  let uplink: Duplex | undefined
  if (hub.get()) peers.linked.set(HUB, peer)

  participants.briefings.push(async ({ id, projectId }) => {
    if (!projects.get(projectId ?? '')?.isCopy) return null
    const asking = () => peer.call('peer.briefing', {}, { caller: { kind: 'agent', session: id } })
    await peer.whileAnswering(asking).then(
      (text) => briefings.set(id, text),
      () => null,
    )
    const where = `You run on the machine "${hub.get()?.name}". The project's tasks, store and topics are on the hub, and out of reach while that sleeps: go on with your work, and try them later. Messages wait by themselves. This repository has no remote, and the hub pushes for you.`
    return [where, briefings.get(id)].filter(Boolean).join('\n\n')
  })
  events.consume(
    'hub-briefings',
    ['trash:erased'],
    ({ sessionId }) => sessionId && briefings.delete(sessionId),
    lifetime,
  )

  function release(): void {
    uplink?.destroy()
    replica.forget(HUB)
    peers.linked.delete(HUB)
    formerHub.set(hub.get() ?? null)
    hub.set(null)
  }

  return {
    /** Takes the stream on which the hub answers this engine's calls. */
    serveUplink(this: void, duplex: Duplex, hubId: string): void {
      if (hubId !== hub.get()?.id) return void duplex.destroy()
      uplink?.destroy()
      uplink = duplex
      const onCurrent = () => events.emitLocal('peer:connected', HUB)
      peer
        .follow(clientOfGreeted(byteStream(duplex)), (news, skewMs) => replica.take(HUB, news, skewMs), onCurrent)
        .catch(() => uplink === duplex && elsewhere.setStale(HUB, new Date().toISOString()))
    },

    handlers: {
      'guest.claim'({ hub: id, name, version: hubVersion, number, takesOver }) {
        const refusal = (cause: string, hint?: string) => new SennitError('forbidden', cause, { hint })
        if (id === engineId(db)) throw refusal('That is this very machine.')
        if (compareVersions(version, hubVersion) > 0)
          throw refusal(`It runs Sennit ${version}, which is newer than this ${hubVersion}.`, 'Upgrade Sennit here.')
        if ([...peers.linked.keys()].some((machine) => machine !== HUB))
          throw refusal('It has machines of its own, and a machine cannot also be a hub.')
        const before = hub.get()
        if (before && before.id !== id) {
          if (!takesOver)
            throw refusal('Another hub has added it since.', 'Remove it, and add it again to take it back.')
          release()
        }
        if (before?.id === id && before.name !== name && takesOver)
          throw refusal(`It has been added already, as ${before.name}.`)
        // The hub knows the branches of these sessions by the name that the machine had.
        const [former, held] = [
          formerHub.get(),
          worktrees.all().filter(({ kind, projectId }) => kind === 'managed' && projects.get(projectId ?? '')?.isCopy),
        ]
        if (!before && former?.id === id && former.name !== name && held.length > 0)
          throw refusal(`It still has sessions from when it was called ${former.name}.`, 'Add it under that name.')
        hub.set({ id, name })
        setup.startPortsAt(number)
        peers.linked.set(HUB, peer)
        return null
      },

      'guest.release': () => (lifetime.after(0, release), null),

      async 'guest.report'() {
        const env = await environment.forChild()
        const listed = (await agents.list()).filter(({ isShell }) => !isShell)
        const found = listed.map(async ({ name, label, path }) => {
          const signedIn = path && (await agents.find(name)?.isSignedIn?.({ command: path, env }))
          return { name, label, installed: path !== null, signedIn: typeof signedIn === 'boolean' ? signedIn : null }
        })
        const git = await checkGit(needs).then(
          ({ state, detail, fix }) => (state === 'ok' ? [] : [`git ${detail} ${fix}`]),
          (error: unknown) => [explain(error)],
        )
        return { agents: await Promise.all(found), warnings: git }
      },

      async 'guest.agent'({ name, table }) {
        if (table) config.borrow((before) => ({ agents: { ...before.agents, [name]: table } }))
        await agents.locate(agents.named(name).agent)
        return null
      },
    } satisfies Partial<Handlers>,
  }
}
