import { call } from '../../engine/connection'
import { engineState, machineOfTerminal } from '../../engine/store'
import { pathsOf } from '../../ui/file-drop'
import { readAttachments } from '../attachments'

/** Paths by which a terminal's program can open these files. Those that have none on its machine are sent there first. */
export async function pathsFor(terminal: string, files: File[]): Promise<string[]> {
  const paths = pathsOf(files)
  if (paths.length === files.length && !machineOfTerminal(engineState(), terminal)) return paths
  const session = engineState().sessions.find(
    ({ id, tabs }) => id === terminal || tabs.some((tab) => tab.terminal === terminal),
  )
  if (!session) throw new Error('Only the terminal of a session takes pasted files.')
  return call('session.attach', { session: session.id, files: await readAttachments(files) })
}

export async function imagesOnClipboard(): Promise<File[]> {
  const items = (await navigator.clipboard.read()).filter(({ types }) => types.includes('image/png'))
  return Promise.all(items.map(async (item) => new File([await item.getType('image/png')], 'image.png')))
}
