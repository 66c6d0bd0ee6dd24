import { mkdirSync, statSync } from 'node:fs'
import { basename, dirname } from 'node:path'
import type { z } from 'zod'
import { configSchema, type ConfigValues } from '../../shared/config-schema'
import { explain, SennitError } from '../../shared/errors'
import type { ConfigState } from '../../shared/settings'
import type { Database } from './database'
import { writeInBackground } from './disk-full'
import type { Events } from './events'
import { realPathOf } from './inside'
import type { Lifetime } from './lifetime'
import type { Paths } from './paths'
import { remembered } from './remembered'
import { replaceFile } from './replace-file'
import { readSettingsFile } from './text-file'
import { MAX_TOML_BYTES, readToml } from './toml-read'
import { watchFolder, type FolderWatch } from './watch/folder'

/** The file is read this long after a change, since an editor may empty it before writing it. */
const SETTLE_MS = 50

/** A feature's own rules about its part of the file. */
export type ConfigCheck = (values: ConfigValues, context: z.RefinementCtx) => void

/** The tables that this machine has from its hub. Its own come first. */
type Borrowed = Pick<ConfigValues, 'agents' | 'repos'>

export type Config = ReturnType<typeof createConfig>

function settingsOf({ ui, default_agent }: ConfigValues): ConfigState['settings'] {
  const {
    font_family: fontFamily,
    font_size: fontSize,
    global_shortcut: globalShortcut,
    keep_awake: keepAwake,
    ...rest
  } = ui
  return { ...rest, fontFamily, fontSize, globalShortcut, keepAwake, defaultAgent: default_agent }
}

export function createConfig(
  { paths, db, events }: { paths: Paths; db: Database; events: Events },
  checks: ConfigCheck[],
  lifetime: Lifetime,
) {
  const path = paths.config
  const lastGood = remembered<string>(db, 'last-good-config')
  const announced = remembered<string>(db, 'config-announced')
  const schema = configSchema.superRefine((all, context) => checks.forEach((check) => check(all, context)))
  const parse = (text: string) => readToml(path, text, schema)
  const borrowed = remembered<Borrowed>(db, 'borrowed-config')
  let values: ConfigValues | undefined
  let problem: string | null = null
  let seen: string | undefined
  let goodText: string | undefined

  function withBorrowed(own: ConfigValues): ConfigValues {
    const { agents = {}, repos = [] } = borrowed.get() ?? {}
    return { ...own, agents: { ...agents, ...own.agents }, repos: [...own.repos, ...repos] }
  }

  function parseLastGood(): ConfigValues | undefined {
    const text = lastGood.get()
    try {
      return text === undefined ? undefined : withBorrowed(parse(text))
    } catch {
      // It was good for another version of Sennit.
      return undefined
    }
  }

  const describe = (): ConfigState => ({ path, problem, settings: settingsOf(values ?? parse('')) })

  /** Runs on each use as well as on a save, so a command typed right after the save sees it. */
  function refresh(): void {
    const stats = statSync(path, { throwIfNoEntry: false, bigint: true })
    const version = `${stats?.ino}:${stats?.ctimeNs}:${stats?.size}`
    if (version === seen) return
    seen = version
    try {
      const text = readSettingsFile(path, MAX_TOML_BYTES)
      values = withBorrowed(parse(text))
      problem = null
      goodText = text
    } catch (error) {
      problem = explain(error)
      values ??= parseLastGood()
    }
    writeInBackground('Recording the config', record)
  }

  function record(): void {
    if (goodText !== undefined && goodText !== lastGood.get()) lastGood.set(goodText)
    const news = JSON.stringify([values, problem])
    if (news !== announced.get())
      events.commit({ type: 'config:changed', config: describe() }, () => announced.set(news))
  }

  mkdirSync(dirname(path), { recursive: true, mode: 0o700 })
  refresh()
  const settled = setTimeout(() => (watchFile(), refresh()), SETTLE_MS)
  let watches: FolderWatch[] = []
  lifetime.defer(() => (clearTimeout(settled), watches.forEach((watch) => watch.close())))

  /** Watches the file's folder, and that of a link's target, because the file may not exist yet and editors replace it. */
  function watchFile(): void {
    const old = watches
    watches = [...new Set([path, realPathOf(path)])].map((file) =>
      watchFolder(dirname(file), (name) => (!name || name === basename(file)) && settled.refresh()),
    )
    for (const watch of old) watch.close()
  }

  return {
    /** The last good config. Throws if the file has never been good, rather than act on defaults nobody chose. */
    current(): ConfigValues {
      refresh()
      if (!values) throw new SennitError('bad-config', problem ?? '', { hint: 'Correct the file and try again.' })
      return values
    },
    /** Like `current`, but undefined instead of throwing. It is for background work, which is then skipped. */
    lastGood: () => (refresh(), values),
    state: () => (refresh(), describe()),
    borrow(change: (before: Borrowed) => Partial<Borrowed>): void {
      const before = borrowed.get() ?? { agents: {}, repos: [] }
      const after = { ...before, ...change(before) }
      if (JSON.stringify(after) === JSON.stringify(before)) return
      borrowed.set(after)
      seen = undefined
      refresh()
    },
    /** Rewrites the file's text, unless it has a mistake before or after. */
    edit(change: (text: string) => string): void {
      const before = readSettingsFile(path, MAX_TOML_BYTES)
      parse(before)
      const after = change(before)
      parse(after)
      replaceFile(realPathOf(path), after)
      refresh()
    },
  }
}
