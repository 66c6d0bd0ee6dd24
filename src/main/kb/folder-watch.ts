import { existsSync, readdirSync, watch, type FSWatcher } from 'node:fs'
import { join } from 'node:path'

/**
 * Reports each changed name under a folder, with one watch for each folder. A tree watcher would hold one for each of
 * ten thousand files, and list the whole folder again for every new one.
 */
export function folderWatch(root: string, onChange: (name: string) => void) {
  const watchers: FSWatcher[] = []

  function add(prefix: string): void {
    const path = join(root, prefix)
    if (!existsSync(path)) return
    watchers.push(watch(path, (_, name) => onChange(prefix + (name ?? ''))).on('error', () => onChange(prefix)))
    for (const entry of readdirSync(path, { withFileTypes: true }))
      if (entry.isDirectory() && !entry.name.startsWith('.')) add(`${prefix}${entry.name}/`)
  }

  const close = () => watchers.splice(0).forEach((watcher) => watcher.close())
  return {
    close,
    /** Takes in folders that have been made since. */
    renew(): void {
      const old = watchers.splice(0)
      add('')
      for (const watcher of old) watcher.close()
    },
  }
}
