import { globalShortcut, nativeTheme } from 'electron'
import type { Settings } from '../../shared/settings'
import type { MainWindow } from './main-window'
import type { Memory } from './memory'
import { MISSION_CONTROL_KEYS } from './menu'

/** Applies the settings that reach beyond the page. */
export function applySettings(settings: Settings, { show }: MainWindow, memory: Memory): void {
  nativeTheme.themeSource = settings.theme
  if (memory.recall().theme !== settings.theme) memory.remember({ theme: settings.theme })

  if (settings.globalShortcut === globalShortcut.isRegistered(MISSION_CONTROL_KEYS)) return
  if (!settings.globalShortcut) globalShortcut.unregister(MISSION_CONTROL_KEYS)
  else if (!globalShortcut.register(MISSION_CONTROL_KEYS, () => show({ type: 'mission-control' }))) {
    console.error(`Another application holds ${MISSION_CONTROL_KEYS}, so it works only inside the window.`)
  }
}
