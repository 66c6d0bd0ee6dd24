import { join } from 'node:path'
import { SennitError } from '../../shared/errors'
import { onDisk } from './file-names'

/** Few engines ever need this library, so it is loaded on first use. */
const tar = () => import('tar')

/** Writes files and folders into `file`, and resolves to whether there were any. A link is stored as what it leads to. */
export async function archive(file: string, folder: string, names: string[]): Promise<boolean> {
  const odd = names.find((name) => typeof onDisk(name) !== 'string')
  if (odd)
    throw new SennitError('invalid-input', `The name of ${join(folder, odd)} is not UTF-8.`, {
      hint: 'Rename it, or commit it.',
    })
  // A name that began with `@` would be read as an archive to include.
  const paths = names.map((name) => `./${name}`)
  const options = { file, cwd: folder, gzip: true, follow: true, portable: true, strict: true }
  if (paths.length > 0) await (await tar()).create(options, paths)
  return paths.length > 0
}

/** Takes no symbolic link. The library writes nothing outside `folder`, nor through a link. */
export async function extract(file: string, folder: string, isWanted = (_name: string) => true): Promise<void> {
  await (
    await tar()
  ).extract({
    file,
    cwd: folder,
    strict: true,
    preserveOwner: false,
    // A disk image of zeros is a file like any other.
    maxDecompressionRatio: Infinity,
    filter: (name, entry) => 'type' in entry && ['File', 'Directory', 'Link'].includes(entry.type) && isWanted(name),
  })
}
