import type { ComponentType } from 'react'
import { Confirm } from '../common/confirm'
import type { DialogName, ScreenName } from '../common/navigation'
import { NotFound } from '../common/not-found'
import { Board } from '../screens/board/board'
import { StartDispatch } from '../screens/tasks/dispatch'
import { NewDocument } from '../screens/tasks/new-document'
import { ImportDocuments, ImportIssues, PullDocuments, PushDocuments } from '../screens/tasks/sharing'
import { deferred } from '../ui/deferred'
import { AddMachine } from './dialogs/add-machine'
import { AddProject, LocateProject } from './dialogs/add-project'
import { ApproveCommands } from './dialogs/approve-commands'
import { NewSession } from './dialogs/new-session'
import { NewWorktree } from './dialogs/new-worktree'
import { AddReviewer, ForkSession, MoveSession, RenameSession, SwitchAgent } from './dialogs/session-dialogs'
import { UsageDialog } from './dialogs/usage-dialog'
import { Palette } from './palette/palette'

export const screens: Record<ScreenName, ComponentType> = {
  board: Board,
  session: deferred(async () => (await import('../screens/session/session-screen')).SessionScreen),
  review: deferred(async () => (await import('../screens/review/review-screen')).ReviewScreen),
  compare: deferred(async () => (await import('../screens/compare/compare-screen')).CompareScreen),
  terminals: deferred(async () => (await import('../screens/terminals/terminals-screen')).TerminalsScreen),
  worktree: deferred(async () => (await import('../screens/worktree/worktree-screen')).WorktreeScreen),
  trash: deferred(async () => (await import('../screens/trash/trash-screen')).TrashScreen),
  messages: deferred(async () => (await import('../screens/messages/messages-screen')).MessagesScreen),
  'fleet-map': deferred(async () => (await import('../screens/fleet-map/fleet-map')).FleetMap),
  tasks: deferred(async () => (await import('../screens/tasks/tasks-screen')).TasksScreen),
  automations: deferred(async () => (await import('../screens/automations/automations-screen')).AutomationsScreen),
  'pull-requests': deferred(
    async () => (await import('../screens/pull-requests/pull-requests-screen')).PullRequestsScreen,
  ),
  settings: deferred(async () => (await import('../screens/settings/settings-screen')).SettingsScreen),
  'not-found': NotFound,
}

export const dialogs: Record<DialogName, ComponentType> = {
  'new-session': NewSession,
  'add-project': AddProject,
  'add-machine': AddMachine,
  move: MoveSession,
  'locate-project': LocateProject,
  palette: Palette,
  fork: ForkSession,
  switch: SwitchAgent,
  reviewer: AddReviewer,
  rename: RenameSession,
  usage: UsageDialog,
  'new-worktree': NewWorktree,
  approve: ApproveCommands,
  link: deferred(async () => (await import('./dialogs/link-picker')).LinkPicker),
  'new-document': NewDocument,
  dispatch: StartDispatch,
  import: ImportDocuments,
  'import-issues': ImportIssues,
  push: PushDocuments,
  pull: PullDocuments,
  triggers: deferred(async () => (await import('../screens/automations/trigger-picker')).TriggerPicker),
  'scenario-file': deferred(async () => (await import('../screens/automations/scenario-file')).ScenarioFile),
  merge: deferred(async () => (await import('../screens/pull-requests/merge-dialog')).MergeDialog),
  'pull-request': deferred(
    async () => (await import('../screens/pull-requests/create-pull-request')).CreatePullRequest,
  ),
  land: deferred(async () => (await import('./dialogs/land-dialog')).LandDialog),
  check: deferred(async () => (await import('./dialogs/check-dialog')).CheckDialog),
  'project-settings': deferred(async () => (await import('./dialogs/project-settings')).ProjectSettings),
  confirm: Confirm,
}
