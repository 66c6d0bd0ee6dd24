import { join } from 'node:path'

/** Where this copy of Sennit's programs are. */
export interface Installation {
  /** Plain Node, never Electron's. */
  node: string
  cli: string
  engine: string
  ptyHost: string
  renderer: string
}

/** `dist` is `__dirname` in the CLI, the engine and the PTY host. */
export function installationAt(dist: string, node = process.execPath): Installation {
  return {
    node,
    cli: join(dist, 'cli.cjs'),
    engine: join(dist, 'engine.cjs'),
    ptyHost: join(dist, 'pty-host.cjs'),
    renderer: join(dist, 'renderer'),
  }
}
