import type { OperationName, Output } from '../../../shared/contract'
import type { SearchHit } from '../../../shared/conversation'
import { entryCalled } from '../../../shared/entry-called'
import { hasCode } from '../../../shared/errors'
import { LOCAL, placeOfRepo } from '../../../shared/machine'
import type { Spending, UsageReport } from '../../../shared/usage'
import { USER } from '../../platform/handlers'
import type { Peers } from '../../platform/peers'
import type { Sessions } from '../../sessions/sessions'
import type { Projects } from '../../worktrees/projects'
import type { Worktrees } from '../../worktrees/worktrees'
import type { Lending } from '../lending'
import type { Forwarding, Routed, Routes } from './forwarding'

function added(parts: Spending[]): Spending {
  const known = parts.flatMap(({ tokens }) => tokens ?? [])
  const sum = (kind: keyof (typeof known)[number]) => known.reduce((total, tokens) => total + tokens[kind], 0)
  const tokens = {
    input: sum('input'),
    output: sum('output'),
    cacheRead: sum('cacheRead'),
    cacheWrite: sum('cacheWrite'),
    total: sum('total'),
  }
  return { tokens: known.length > 0 ? tokens : null, partial: parts.some(({ partial }) => partial) }
}

function joinedUsage(reports: UsageReport[], isPartial: boolean): UsageReport {
  const days = reports.flatMap((report) => report.days)
  const today = added(reports.map((report) => report.today))
  return {
    plans: [
      ...new Map(
        reports
          .flatMap(({ plans }) => plans)
          .toReversed()
          .map((plan) => [plan.agent, plan]),
      ).values(),
    ],
    today: { ...today, partial: today.partial || isPartial },
    days: [...new Set(days.map(({ day }) => day))]
      .toSorted((a, b) => b.localeCompare(a))
      .map((day) => ({ day, ...added(days.filter((each) => each.day === day)) })),
    sessions: reports
      .flatMap(({ sessions }) => sessions)
      .toSorted((a, b) => (b.tokens?.total ?? -1) - (a.tokens?.total ?? -1)),
  }
}

/** Takes the best of each list in turn, since each machine has ranked only its own. */
const inTurns = <T>(lists: T[][]) =>
  Array.from({ length: Math.max(...lists.map(({ length }) => length)) }, (_, rank) =>
    lists.flatMap((list) => list.slice(rank, rank + 1)),
  ).flat()

export type GatheredNeeds = {
  peers: Peers
  projects: Projects
  worktrees: Worktrees
  sessions: Sessions
  lending: Lending
}

/** On the hub, the operations whose answer is made of every machine's. */
export function gatheredRoutes(
  { peers, projects, worktrees, sessions, lending }: GatheredNeeds,
  { forward, gather }: Forwarding,
): Routes {
  const { everywhere } = sessions

  async function ofAll<Name extends OperationName>(call: Routed<Name>): Promise<Output<Name>[]> {
    const [own, { answers }] = await Promise.all([call.here(), gather(call)])
    return [own, ...answers]
  }

  /** How each machine is to be asked about one project, or about all. Null for a machine that does not have it. */
  async function scopeOf(reference: string | undefined) {
    const repo = reference && (await sessions.subjects.project({ repo: reference }, USER))
    const [place, project] = [placeOfRepo(repo ?? ''), projects.at(repo ?? '')]
    function on(machine: string): { repo?: string } | null {
      if (!repo) return {}
      if (place) return place.machine === machine ? { repo: place.path } : null
      return project && lending.isLent(machine, project.id) ? { repo: project.id } : null
    }
    return { on, isHere: !place, own: project ? [project] : repo ? [] : projects.all() }
  }

  /** A copy has to have the latest base before it can say what has landed, or take it in. */
  async function bringCopiesUpToDate(some: ReturnType<Projects['all']>): Promise<void> {
    const lendings = [...peers.linked].flatMap(([machine, peer]) =>
      some
        .filter(({ id }) => lending.isLent(machine, id))
        .map((project) => peer.whileAnswering(() => lending.lend(machine, project))),
    )
    await Promise.allSettled(lendings)
  }

  /** The latest entry of any machine's trash that a name or an id stands for. Its machine is null if it is this one. */
  async function trashed(call: Routed, reference: string) {
    const listing: Routed<'trash.list'> = {
      ...call,
      name: 'trash.list',
      input: {},
      subject: null,
      here: async () => [],
    }
    const own = sessions.trash.entries.all().map(sessions.trash.entries.show)
    const machineOf = ({ session, worktree }: (typeof own)[number]) => session?.machine ?? worktree?.machine ?? null
    const [name = '', wanted] = reference.split('@')
    const all = [...own, ...(await gather(listing)).answers.flat()]
      .filter((entry) => !wanted || (machineOf(entry) ?? LOCAL).toLowerCase() === wanted.toLowerCase())
      .toSorted((a, b) => b.deletedAt.localeCompare(a.deletedAt))
    const entry = all.find(({ id }) => id === name) ?? entryCalled(all, name)
    return { id: entry?.id ?? reference, machine: entry ? machineOf(entry) : null }
  }

  /** A session that is there, or else one in a trash. */
  const whereIs = async (call: Routed, reference: string) => everywhere.only(reference) ?? trashed(call, reference)

  return {
    'trash.list': async (call) => (await ofAll(call)).flat().toSorted((a, b) => b.deletedAt.localeCompare(a.deletedAt)),
    'rule.list': async (call) => (await ofAll(call)).flat(),
    'dispatch.list': async (call) => (await ofAll(call)).flat(),

    async 'trash.size'(call) {
      const all = await ofAll(call)
      return {
        bytes: all.reduce((sum, { bytes }) => sum + bytes, 0),
        entries: Object.assign({}, ...all.map(({ entries }) => entries)),
      }
    },

    async 'trash.restore'(call) {
      const { id: entry, machine } = await trashed(call, call.input.entry)
      return machine ? forward(machine, call, { entry }) : call.here({ input: { entry } })
    },

    async 'trash.empty'(call) {
      const named =
        call.input.entries &&
        (await Promise.all(
          call.input.entries.map(async (each) =>
            sessions.trash.entries.byId(each) ? { id: each, machine: null } : trashed(call, each),
          ),
        ))
      const on = (machine: string | null) => ({
        entries: named?.flatMap((each) => (each.machine === machine ? each.id : [])),
      })
      const own = await call.here({ input: on(null) })
      const { answers } = await gather(call, (machine) => (on(machine).entries?.length === 0 ? null : on(machine)))
      return { erased: [own, ...answers].reduce((sum, { erased }) => sum + erased, 0) }
    },

    'rule.remove': (call) =>
      call.here().catch(async (error: unknown) => {
        const [removed] = hasCode(error, 'not-found') ? (await gather(call)).answers : []
        if (!removed) throw error
        return removed
      }),

    async 'session.resumeInterrupted'(call) {
      const all = await ofAll(call)
      return { resumed: all.flatMap(({ resumed }) => resumed), failed: all.flatMap(({ failed }) => failed) }
    },

    async 'session.select'(call) {
      const scope = await scopeOf(call.input.repo)
      const named = call.input.sessions?.length ? call.input.sessions.map(everywhere.get) : undefined
      const on = (machine: string | null) => ({
        sessions: named?.flatMap((each) => (each.machine === machine ? each.id : [])),
      })
      const isAsked = (machine: string | null) => on(machine).sessions?.length !== 0
      // Sessions that are named must not be left out in silence.
      for (const { machine } of named ?? []) if (machine) await peers.get(machine).call('peer.pulse', {})
      if (!named || named.some(({ machine }) => machine)) await bringCopiesUpToDate(scope.own)
      const own = scope.isHere && isAsked(null) ? [await call.here({ input: on(null) })] : []
      const { answers } = await gather(call, (machine) =>
        isAsked(machine) && scope.on(machine) ? { ...scope.on(machine), ...on(machine) } : null,
      )
      const [all, hints] = [
        [...own, ...answers].flatMap((each) => each.sessions),
        [...own, ...answers].flatMap(({ hint }) => hint ?? []),
      ]
      return {
        sessions: all,
        hint: ((call.input.landed ?? all.length === 0) && [...new Set(hints)].join('\n')) || null,
      }
    },

    async 'session.updateAll'(call) {
      const scope = await scopeOf(call.input.repo)
      // This also fetches, but only the projects that have a session here.
      const own = scope.isHere ? await call.here() : []
      const elsewhere = new Set(everywhere.all().flatMap(({ machine, projectId }) => (machine ? projectId : [])))
      await Promise.all(scope.own.filter(({ id }) => elsewhere.has(id)).map(({ path }) => worktrees.bases.fetch(path)))
      await bringCopiesUpToDate(scope.own)
      return [own, ...(await gather(call, scope.on)).answers].flat()
    },

    async 'pr.list'(call) {
      const all = await ofAll(call)
      return {
        pullRequests: all.flatMap(({ pullRequests }) => pullRequests),
        following: all.flatMap(({ following }) => following),
        problems: all.flatMap(({ problems }) => problems),
      }
    },

    async 'conflict.list'(call) {
      const { repo, session: reference } = call.input
      const session = reference ? everywhere.get(reference) : undefined
      const wanted = session?.repo ?? (repo && (await sessions.subjects.project({ repo }, USER)))
      const place = placeOfRepo(wanted ?? '')
      if (place) return forward(place.machine, call, { repo: place.path, session: session?.id })
      const [own, ...others] = await Promise.all([
        call.here({ input: { session: session?.id } }),
        ...(wanted || session ? [] : [...new Set(everywhere.all().map((each) => each.repo))]).map(async (each) => {
          const only = placeOfRepo(each ?? '')
          return only
            ? (await gather(call, (machine) => (machine === only.machine ? { repo: only.path } : null))).answers.flat()
            : []
        }),
      ])
      return [...own, ...others.flat()]
    },

    async 'usage.tokens'(call) {
      const session = call.input.session === undefined ? undefined : everywhere.get(call.input.session)
      if (session)
        return session.machine
          ? forward(session.machine, call, { session: session.id })
          : call.here({ input: { session: session.id } })
      const [own, { answers, missing }] = await Promise.all([call.here(), gather(call)])
      return joinedUsage([own, ...answers], missing.length > 0)
    },

    async 'usage.memory'(call) {
      const all = await ofAll(call)
      return {
        bytes: all.reduce((sum, { bytes }) => sum + bytes, 0),
        sessions: Object.assign({}, ...all.map((each) => each.sessions)),
      }
    },

    async 'conversation.read'(call) {
      const reference = call.input.session ?? call.context.caller.session
      if (!reference) return call.here()
      const { id: session, machine } = await whereIs(call, reference)
      return machine ? forward(machine, call, { session }) : call.here({ input: { session } })
    },

    async 'search.all'(call) {
      const { session: reference, repo, limit } = call.input
      if (reference) {
        const { id: session, machine } = await whereIs(call, reference)
        return machine ? forward(machine, call, { session, repo: undefined }) : call.here({ input: { session } })
      }
      const scope = await scopeOf(repo)
      const [own, { answers, missing }] = await Promise.all([
        scope.isHere ? call.here() : { hits: Array.of<SearchHit>(), problem: null },
        gather({ ...call, context: { ...call.context, warn: undefined } }, scope.on),
      ])
      // A message between two machines is kept on the hub too.
      const isKeptHere = (hit: SearchHit) =>
        hit.kind === 'message' && own.hits.some(({ kind, text }) => kind === 'message' && text === hit.text)
      const hits = inTurns([own.hits, ...answers.map((each) => each.hits.filter((hit) => !isKeptHere(hit)))])
      const problems = [own, ...answers].flatMap(({ problem }) => problem ?? [])
      return { hits: hits.slice(0, limit), problem: [...new Set([...problems, ...missing])].join(' ') || null }
    },
  }
}
