import { execFileSync } from 'node:child_process'
import { randomUUID } from 'node:crypto'
import { cpSync, readdirSync, statSync, writeFileSync } from 'node:fs'
import { basename, join } from 'node:path'
import { parseArgs } from 'node:util'
import { build, type BuildOptions, type Plugin } from 'esbuild'
import { version } from '../package.json'
import { PORTABLE } from '../src/main/machines/install/runtime'
import { BUILD_FILE, type Build } from '../src/main/platform/build'

const STAMP = 'dist/.built'
const { values } = parseArgs({
  options: {
    'if-stale': { type: 'boolean' },
    'node-only': { type: 'boolean' },
    out: { type: 'string', default: 'dist' },
  },
})
/** Where the programs for plain Node go. The desktop app and the page always go to dist/. */
const { out } = values

function isStale(): boolean {
  const builtAt = statSync(STAMP, { throwIfNoEntry: false })?.mtimeMs ?? 0
  const sources = readdirSync('src', { recursive: true, encoding: 'utf8' }).map((file) => join('src', file))
  return [...sources, 'package.json', 'package-lock.json', 'electron.vite.config.ts', 'scripts/build.ts'].some(
    (file) => statSync(file).mtimeMs > builtAt,
  )
}

/** Zod exports its messages in dozens of languages, which are as large as the rest of it. It imports English apart. */
const withoutZodLocales: Plugin = {
  name: 'without-zod-locales',
  setup: (bundler) => bundler.onLoad({ filter: /zod\/v4\/locales\/index\.js$/ }, () => ({ contents: 'export {}' })),
}

const FOR_NODE = {
  bundle: true,
  platform: 'node',
  target: 'node20',
  external: ['better-sqlite3', 'node-pty'],
  // Its CommonJS build cannot be cut down to the few functions that the engine uses.
  alias: { 'isomorphic-git': './node_modules/isomorphic-git/index.js' },
  // Less to parse at each start; names stay for readable stack traces.
  minifySyntax: true,
  minifyWhitespace: true,
  lineLimit: 200,
  logLevel: 'warning',
  plugins: [withoutZodLocales],
} satisfies BuildOptions

/** A program as one function, for its launcher to compile with src/main/platform/bytecode.ts. */
async function buildBundle(name: string, entry: string): Promise<void> {
  await build({
    ...FOR_NODE,
    entryPoints: [entry],
    outfile: join(out, `${name}-main.js`),
    banner: { js: `// ${randomUUID()}\n(function (require, __dirname, __filename) {` },
    footer: { js: '})' },
    // A script has no module loader, so `import()` must become `require`.
    supported: { 'dynamic-import': false },
  })
}

/** The code index runs tree-sitter as WebAssembly, which its makers ship ready built. */
async function buildCodeWorker(): Promise<void> {
  const grammars = ['typescript', 'javascript', 'python', 'go', 'rust', 'java'].map(
    (name) => `tree-sitter-${name}/tree-sitter-${name}.wasm`,
  )
  for (const file of [
    ...grammars,
    'tree-sitter-typescript/tree-sitter-tsx.wasm',
    'web-tree-sitter/web-tree-sitter.wasm',
  ]) {
    cpSync(join('node_modules', file), join(out, 'grammars', basename(file)))
  }
  await build({
    ...FOR_NODE,
    entryPoints: ['src/main/code/worker.ts'],
    outfile: join(out, 'code-worker.cjs'),
    // Its ES module needs `import.meta`, which a CommonJS bundle lacks.
    alias: { 'web-tree-sitter': './node_modules/web-tree-sitter/web-tree-sitter.cjs' },
  })
}

/** What a hub installs on other machines, which may have no compiler: the native modules as their makers build them. */
function copyForOtherMachines(): void {
  cpSync('src/main/machines/install/start.sh', join(out, 'machine-start.sh'))
  const filter = (path: string) => !/win32|windows|\.(test\.js|map)$/.test(basename(path))
  for (const [name, source] of Object.entries({
    'better-sqlite3': 'better-sqlite3-portable',
    'node-pty': 'node-pty',
  })) {
    for (const part of ['package.json', 'LICENSE', 'lib', 'prebuilds'])
      cpSync(join('node_modules', source, part), join(out, PORTABLE, name, part), { recursive: true, filter })
  }
}

/** The programs that run on plain Node. */
async function buildNodePrograms(): Promise<void> {
  const entryPoints = {
    'archive-worker': 'src/main/conversations/archive/worker.ts',
    cli: 'src/cli/launcher.ts',
    engine: 'src/main/platform/launcher.ts',
    'git-worker': 'src/main/platform/git-worker.ts',
    'machine-bootstrap': 'src/main/machines/install/bootstrap.ts',
    'machine-serve': 'src/main/machines/install/serve.ts',
    'mcp-stdio': 'src/cli/mcp-stdio.ts',
    'pty-host': 'src/main/platform/launcher.ts',
  }
  await Promise.all([
    build({ ...FOR_NODE, entryPoints, outdir: out, outExtension: { '.js': '.cjs' } }),
    buildBundle('cli', 'src/cli/index.ts'),
    buildBundle('engine', 'src/main/engine/index.ts'),
    buildBundle('pty-host', 'src/main/terminals/host/index.ts'),
    buildCodeWorker(),
  ])
  copyForOtherMachines()
}

if (!values['if-stale'] || isStale()) {
  await buildNodePrograms()
  writeFileSync(join(out, BUILD_FILE), JSON.stringify({ version, builtAt: Date.now() } satisfies Build))
  if (!values['node-only']) {
    execFileSync('node_modules/.bin/electron-vite', ['build', '--logLevel', 'warn'], { stdio: 'inherit' })
    writeFileSync(STAMP, '')
  }
}
