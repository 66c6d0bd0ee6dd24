// The hub sends this whole program to another machine at each connection, so it imports nothing but Node's own modules.
import { once } from 'node:events'
import { existsSync, mkdirSync, mkdtempSync, renameSync, rmSync, writeFileSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { createInterface } from 'node:readline'
import { gunzipSync } from 'node:zlib'
import { runtimesOfHubs, say, type Runtime } from './protocol'

/** Whole or not at all, since the link may drop. */
async function install(folder: string): Promise<void> {
  const lines = createInterface({ input: process.stdin })
  say({ needs: { platform: process.platform, arch: process.arch } })
  const [line] = await once(lines, 'line')
  lines.close()
  const files: Runtime = JSON.parse(gunzipSync(Buffer.from(line, 'base64')).toString())
  mkdirSync(dirname(folder), { recursive: true, mode: 0o700 })
  const draft = mkdtempSync(`${folder}.`)
  try {
    for (const [name, content] of Object.entries(files)) {
      mkdirSync(dirname(join(draft, name)), { recursive: true })
      writeFileSync(join(draft, name), content, { encoding: 'base64', mode: 0o700, flush: true })
    }
    if (!existsSync(folder)) renameSync(draft, folder)
  } finally {
    rmSync(draft, { recursive: true, force: true })
  }
}

async function main(build: string): Promise<void> {
  const folder = join(runtimesOfHubs(), build)
  if (!existsSync(folder)) await install(folder)
  require(join(folder, 'machine-serve.cjs'))
}

main(process.argv[1] ?? '').catch((error: unknown) => {
  say({ failure: `Sennit could not be installed there: ${String(error)}` })
  process.exit(1)
})
