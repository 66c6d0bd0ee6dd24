import { execFileSync } from 'node:child_process'
import { readdirSync, statSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { parseArgs } from 'node:util'
import { build } from 'esbuild'

const STAMP = 'dist/.built'
const { values } = parseArgs({ options: { 'if-stale': { type: 'boolean' }, 'node-only': { type: 'boolean' } } })

function isStale(): boolean {
  const builtAt = statSync(STAMP, { throwIfNoEntry: false })?.mtimeMs ?? 0
  const sources = readdirSync('src', { recursive: true, encoding: 'utf8' }).map((file) => join('src', file))
  return [...sources, 'package-lock.json', 'electron.vite.config.ts'].some((file) => statSync(file).mtimeMs > builtAt)
}

/** The three programs that run on plain Node. */
async function buildNodePrograms(): Promise<void> {
  await build({
    entryPoints: {
      cli: 'src/cli/index.ts',
      engine: 'src/main/engine/index.ts',
      'pty-host': 'src/main/terminals/host/index.ts',
    },
    outdir: 'dist',
    outExtension: { '.js': '.cjs' },
    bundle: true,
    platform: 'node',
    target: 'node20',
    external: ['better-sqlite3', 'node-pty'],
    // Less to parse at each start; names stay for readable stack traces.
    minifySyntax: true,
    minifyWhitespace: true,
    lineLimit: 200,
    logLevel: 'warning',
  })
}

if (!values['if-stale'] || isStale()) {
  await buildNodePrograms()
  if (!values['node-only']) {
    execFileSync('node_modules/.bin/electron-vite', ['build', '--logLevel', 'warn'], { stdio: 'inherit' })
    writeFileSync(STAMP, '')
  }
}
