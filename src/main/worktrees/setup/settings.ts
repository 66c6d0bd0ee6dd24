import { parseTOML } from 'toml-eslint-parser'
import { projectSettingsSchema, type ProjectSettings } from '../../../shared/config-schema'
import { SennitError } from '../../../shared/errors'
import { namesInWords } from '../../../shared/left-out'
import { SCRIPT_KEYS } from '../../../shared/project'
import type { Platform } from '../../platform/platform'
import { shellQuote } from '../../platform/shell-quote'
import { newlineOf, removeTomlKey, setTomlValue } from '../../platform/toml-edit'
import { locateAll, startsWith } from '../../platform/toml-tree'
import { usersCheckoutOf } from '../layout'
import { repoConfig } from '../repo-config'
import type { Commands } from './commands'
import { proposeFor } from './proposal'

/** An index into the list of `repos` could stand for another table if the file writes them in any other way. */
function refuseUneditable(text: string): void {
  const parts = locateAll(parseTOML(text)).filter(({ path }) => startsWith(path, ['repos']))
  if (parts.every(({ path }) => path[0] === 'repos' && path.length > 1)) return
  throw new SennitError('bad-config', 'The repos in config.toml are written in a way that Sennit cannot edit.', {
    hint: 'Begin each with [[repos]], in lower case, or make this change in the file.',
  })
}

/** Reads and edits a project's table in config.toml. */
export function createSettings({
  git,
  config,
  paths,
  commands,
}: Pick<Platform, 'git' | 'config' | 'paths'> & { commands: Commands }) {
  /** A project that has a command or a sennit.toml has been set up by someone who knew better. */
  async function proposalOf(repo: string) {
    const checkout = usersCheckoutOf(paths, repo)
    const own = repoConfig(config, repo)
    const isSetUp = own?.copy ?? SCRIPT_KEYS.some((key) => own?.[key] !== undefined)
    return !checkout || isSetUp || commands.read({ repo, path: checkout }).commands.file
      ? null
      : proposeFor(git, checkout)
  }

  return {
    of: async (repo: string) => ({
      settings: projectSettingsSchema.parse(repoConfig(config, repo) ?? {}),
      proposal: await proposalOf(repo),
    }),

    change(repo: string, set: ProjectSettings, remove: (keyof ProjectSettings)[]): void {
      const [{ repos }, own] = [config.current(), repoConfig(config, repo)]
      const table = ['repos', own ? repos.indexOf(own) : repos.length]
      config.edit((text) => {
        refuseUneditable(text)
        const begun = own ? text : [...(text.trim() ? [text.trimEnd(), ''] : []), '[[repos]]', ''].join(newlineOf(text))
        const values = Object.entries({ ...(!own && { path: repo }), ...set })
        const kept = remove.reduce((edited, key) => removeTomlKey(edited, [...table, key]), begun)
        return values.reduce((edited, [key, value]) => setTomlValue(edited, [...table, key], value), kept)
      })
    },

    /** Says what a new worktree of a project lacks because nobody has set the project up, or null. */
    async unpreparedWarning(repo: string): Promise<string | null> {
      // Nothing that goes wrong here may fail a session that has started.
      const { copy = [], setup } = (await proposalOf(repo).catch(() => null))?.settings ?? {}
      const lacking = [...copy.map((path) => path.replace(/^\//, '')), ...(setup ? ['dependencies'] : [])]
      if (lacking.length === 0) return null
      return `New worktrees of this project lack ${namesInWords(lacking)}. See \`sennit project propose ${shellQuote(repo)}\`.`
    },
  }
}
