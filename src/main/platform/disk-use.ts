import { execFile } from 'node:child_process'

/** The bytes a folder takes, as far as it can be read. `du` does the walk off the engine's thread. */
export function diskUse(folder: string): Promise<number> {
  return new Promise((resolve) => {
    execFile('du', ['-sk', '--', folder], (_, stdout) => resolve((Number.parseInt(stdout, 10) || 0) * 1024))
  })
}
