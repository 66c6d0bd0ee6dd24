import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { existsSync, mkdtempSync, readdirSync, readFileSync, rmSync, statSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join, resolve } from 'node:path'

/** A slow download may take as long as it likes; one that brings no byte for this long has hung. */
const STALL_MS = 15_000

/** Where the `electron` package keeps its binary. Loading the package would download a missing one, with no time-out. */
export function installedElectron(electronPackage: string): string | undefined {
  const note = join(electronPackage, 'path.txt')
  const folder = process.env.ELECTRON_OVERRIDE_DIST_PATH || join(electronPackage, 'dist')
  const binary = resolve(folder, existsSync(note) ? readFileSync(note, 'utf8') : 'electron')
  return existsSync(binary) ? binary : undefined
}

function bytesIn(folder: string): number {
  return readdirSync(folder, { recursive: true, encoding: 'utf8' })
    .map((file) => statSync(join(folder, file), { throwIfNoEntry: false })?.size ?? 0)
    .reduce((sum, size) => sum + size, 0)
}

/** Runs the package's own installer, and resolves to the binary. */
export async function downloadElectron(electronPackage: string): Promise<string> {
  const scratch = mkdtempSync(join(tmpdir(), 'sennit-electron-'))
  const env = { ...process.env, TMPDIR: scratch }
  const installer = spawn(process.execPath, [join(electronPackage, 'install.js')], { env, stdio: 'ignore' })
  let received = 0
  const watchdog = setInterval(() => {
    const before = received
    received = bytesIn(scratch)
    if (received === before) installer.kill('SIGKILL')
  }, STALL_MS)
  try {
    await once(installer, 'exit')
  } finally {
    clearInterval(watchdog)
    rmSync(scratch, { recursive: true, force: true })
  }
  const binary = installedElectron(electronPackage)
  if (binary) return binary
  throw new Error(`Electron's download ${installer.killed ? 'hung' : 'failed'} (\`npx install-electron\` tries again)`)
}
