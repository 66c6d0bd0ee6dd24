import { existsSync } from 'node:fs'
import { readdir, readFile } from 'node:fs/promises'
import { join, relative } from 'node:path'
import { promisify } from 'node:util'
import { gzip } from 'node:zlib'
import { SennitError } from '../../../shared/errors'
import type { Runtime } from './protocol'

/** The native modules in `dist`, ready built for each system. scripts/build.ts puts them there. */
export const PORTABLE = 'portable'
const PROGRAMS = /^([\w-]+\.(cjs|js|json)|grammars\/.*)$/

/** This installation's programs for another system, as the line that the bootstrap reads. */
export async function packRuntime(
  dist: string,
  { platform, arch }: { platform: string; arch: string },
): Promise<string> {
  if (!existsSync(join(dist, PORTABLE, `node-pty/prebuilds/${platform}-${arch}`)))
    throw new SennitError(
      'not-installed',
      `Sennit runs on Linux and macOS, on x64 and arm64, and that is ${platform} on ${arch}.`,
    )
  const files: Runtime = {}
  for (const entry of await readdir(dist, { recursive: true, withFileTypes: true })) {
    const name = relative(dist, join(entry.parentPath, entry.name))
    const system = /\/prebuilds\/([a-z]+?)(?:musl)?-(\w+)/.exec(name)
    const isNative = name.startsWith(`${PORTABLE}/`) && (!system || (system[1] === platform && system[2] === arch))
    if (entry.isFile() && (isNative || PROGRAMS.test(name)))
      files[name.replace(`${PORTABLE}/`, 'node_modules/')] = await readFile(join(dist, name), 'base64')
  }
  return (await promisify(gzip)(JSON.stringify(files))).toString('base64')
}
