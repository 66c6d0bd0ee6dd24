// Adds who may import whom to the rules in .oxlintrc.json. JSON would have to spell out a pattern for every folder.
import { readdirSync } from 'node:fs'
import { basename } from 'node:path'
import base from './.oxlintrc.json' with { type: 'json' }

// In both lists, a folder imports only from the rows above its own. So two folders in one row do not know each other.
const ENGINE_LAYERS = [
  ['platform'],
  ['terminals'],
  ['agents', 'worktrees', 'documents', 'code'],
  ['sessions'],
  ['messages', 'kb', 'demo'],
  ['review', 'scenarios'],
  ['dispatch', 'conversations'],
  ['triggers', 'pauses'],
  ['mcp', 'system'],
  ['machines'],
  ['engine'],
]
const WINDOW_LAYERS = [
  ['ui'],
  ['engine'],
  ['common'],
  readdirSync(new URL('src/renderer/screens', import.meta.url)).map((screen) => `screens/${screen}`),
  ['app'],
]

/** Forbids relative imports that lead into one of these folders. */
function forbid(folders, message) {
  return { regex: `^(\\.\\./)+((src|main|renderer|screens)/)*(${folders.join('|')})(/|$)`, message }
}

/** A later override replaces the patterns of an earlier one, so each names all that hold for its folder. */
function restrict(folder, ...patterns) {
  return {
    files: [`src/${folder}/**`],
    excludeFiles: ['**/*.test.ts'],
    rules: { 'no-restricted-imports': ['error', { patterns }] },
  }
}

function layered(root, rows, otherPatterns) {
  return rows.flatMap((row, index) =>
    row.map((folder) => {
      const beside = row.filter((other) => other !== folder).map((other) => basename(other))
      const forbidden = [...beside, ...rows.slice(index + 1).flat()]
      const message = `${folder} imports only from the layers before it. They are listed in oxlint.layers.js.`
      const own = forbidden.length > 0 ? [forbid(forbidden, message)] : []
      return restrict(`${root}/${folder}`, ...own, ...otherPatterns(folder))
    }),
  )
}

const NO_CLIENTS = forbid(['desktop', 'cli', 'renderer', 'preload'], 'The engine knows none of its clients.')
const NO_SESSION_RECORDS = {
  regex: '(^|/)sessions/(record|store|uses|status/.*)$',
  message: 'Only sessions knows its stored record. Use the operations in sessions/face.ts.',
}
const NO_SCHEMAS = {
  regex: '^zod(/|$)|/shared/contract(/|$)',
  allowTypeImports: true,
  message: "Loading the schemas slows a client's start. Import types only; the engine validates.",
}
const PAGE = [
  { regex: '^(\\.\\./)+(src/)?(main|cli)/', message: 'The page imports only its own code and shared.' },
  NO_SCHEMAS,
]
const UI_KNOWS_NO_ENGINE = {
  group: ['**/shared/**', '!**/shared/errors', '!**/shared/desktop-bridge'],
  message: 'ui knows nothing of the engine or of sessions.',
}

const engineFoldersBut = (...allowed) => ENGINE_LAYERS.flat().filter((folder) => !allowed.includes(folder))

export default {
  ...base,
  overrides: [
    ...base.overrides,
    ...layered('main', ENGINE_LAYERS, () => [NO_CLIENTS, NO_SESSION_RECORDS]),
    restrict('{renderer,preload}', ...PAGE),
    ...layered('renderer', WINDOW_LAYERS, (folder) => (folder === 'ui' ? [...PAGE, UI_KNOWS_NO_ENGINE] : PAGE)),
    restrict('shared', {
      regex: '^(node:|electron$|(\\.\\./)+(main|cli|renderer|preload)/)',
      message: 'Shared code runs on every side, so it imports from none.',
    }),
    restrict(
      'main/desktop',
      forbid(
        [...engineFoldersBut('platform'), 'cli', 'renderer'],
        'The shell holds no business rule: it asks the engine.',
      ),
      { regex: '^(better-sqlite3|node-pty)$', message: 'Native modules run on plain Node only.' },
      // The shell checks its own small file with zod/mini.
      { ...NO_SCHEMAS, regex: '^zod$|/shared/contract(/|$)' },
    ),
    restrict(
      'cli',
      forbid(
        [`main/(${engineFoldersBut('platform', 'demo', 'mcp').join('|')}|desktop)`, 'renderer', 'preload'],
        'The CLI reaches features through the engine.',
      ),
      NO_SCHEMAS,
    ),
  ],
}
