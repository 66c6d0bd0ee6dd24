import type { ComponentType } from 'react'
import { Board } from '../board/board'
import { NewSession } from '../new-session/new-session'
import { Palette } from '../palette/palette'
import { AddProject } from '../projects/add-project'
import { SettingsScreen } from '../settings/settings-screen'
import { deferred } from '../ui/deferred'

export type ScreenName = 'board' | 'session' | 'settings'
export type DialogName = 'new-session' | 'add-project' | 'palette'

export const screens: Record<ScreenName, ComponentType> = {
  board: Board,
  session: deferred(async () => (await import('../session/session-screen')).SessionScreen),
  settings: SettingsScreen,
}

export const dialogs: Record<DialogName, ComponentType> = {
  'new-session': NewSession,
  'add-project': AddProject,
  palette: Palette,
}
