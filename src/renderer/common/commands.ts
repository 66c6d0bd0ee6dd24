import {
  BellRing,
  ChevronLeft,
  ChevronRight,
  Columns2,
  Command as CommandIcon,
  CircleDot,
  Download,
  FileText,
  FlaskConical,
  FolderInput,
  FolderPlus,
  History,
  Inbox,
  Kanban,
  Monitor,
  Moon,
  NotebookPen,
  PanelRight,
  PanelsTopLeft,
  Play,
  Plus,
  Search,
  Server,
  Settings,
  Stethoscope,
  Gauge,
  Sun,
  Trash2,
  Upload,
  MessagesSquare,
  Network,
  Workflow,
  ListChecks,
  Users,
  Zap,
  GitMerge,
  GitPullRequest,
} from 'lucide-react'
import { editTrigger, openAutomations, openScenarios } from './automations/automations-state'
import { call } from '../engine/connection'
import { engineState } from '../engine/store'
import { newSession } from './new-session/draft'
import { addProject, isDemo, removeDemo, startDemo } from './projects/project-actions'
import { findInTerminal, stepTab, toggleBeside } from './sessions/view-state'
import { landDone } from './sessions/finishing'
import { isInterrupted, openNextNeedingYou, resumeInterrupted } from './sessions/fleet-actions'
import { openTasks, returnToTasks } from './tasks/tasks-state'
import { focusNextPane } from '../ui/focus'
import { attempt } from '../ui/toasts'
import {
  closeDialog,
  navigate,
  openDialog,
  openSession,
  openSideBySide,
  useNavigation,
  viewedSession,
} from './navigation'
import { deleteAll, erase } from './sessions/trash-actions'
import { goToPanel, togglePanel } from './sessions/panel-state'
import type { Action } from './action'

interface Command extends Action {
  available?: () => boolean
}

const inSession = () => viewedSession() !== undefined
const inRepository = () => Boolean(viewedSession()?.repo)
const hasProject = () => engineState().projects.length > 0
const togglePalette = () => (useNavigation.getState().dialog === 'palette' ? closeDialog() : openDialog('palette'))

/** Every command. The palette, the shortcuts, the application menu and the list in Settings are made from these. */
export const commands = {
  'new-session': { title: 'New session', icon: Plus, key: 'N', run: () => newSession() },
  'mission-control': { title: 'Mission Control', icon: Kanban, key: 'M', run: () => navigate({ screen: 'board' }) },
  review: { title: 'Review queue', icon: Inbox, run: () => navigate({ screen: 'review' }) },
  terminals: {
    title: 'Terminals side by side',
    icon: Columns2,
    run: () => openSideBySide(inSession() ? [viewedSession()?.id ?? ''] : []),
  },
  messages: { title: 'Messages', icon: MessagesSquare, run: () => navigate({ screen: 'messages' }) },
  'fleet-map': { title: 'Fleet map', icon: Network, run: () => navigate({ screen: 'fleet-map' }) },
  tasks: { title: 'Tasks', icon: ListChecks, run: returnToTasks },
  'ready-tasks': { title: 'Ready tasks', icon: ListChecks, run: () => openTasks({ view: 'ready' }) },
  documents: { title: 'Documents', icon: FileText, run: () => openTasks({ view: 'documents' }) },
  'task-graph': { title: 'Dependency graph', icon: Network, run: () => openTasks({ view: 'graph' }) },
  'new-document': {
    title: 'New task or document',
    icon: Plus,
    available: hasProject,
    run: () => openDialog('new-document'),
  },
  dispatch: { title: 'Dispatch ready tasks', icon: Workflow, available: hasProject, run: () => openDialog('dispatch') },
  import: { title: 'Import documents', icon: FolderInput, available: hasProject, run: () => openDialog('import') },
  'import-issues': {
    title: 'Import GitHub issues',
    icon: CircleDot,
    available: hasProject,
    run: () => openDialog('import-issues'),
  },
  push: { title: 'Push documents', icon: Upload, available: hasProject, run: () => openDialog('push') },
  pull: { title: 'Pull documents', icon: Download, available: hasProject, run: () => openDialog('pull') },
  automations: { title: 'Automations', icon: Zap, run: () => openAutomations() },
  'new-trigger': { title: 'New trigger', icon: Plus, run: () => editTrigger() },
  triggers: { title: 'Run, pause or edit a trigger', icon: Zap, run: () => openDialog('triggers') },
  scenarios: { title: 'Scenarios', icon: Users, run: openScenarios },
  'scenario-file': { title: 'Start a scenario from a file', icon: Users, run: () => openDialog('scenario-file') },
  'pull-requests': { title: 'Pull requests', icon: GitPullRequest, run: () => navigate({ screen: 'pull-requests' }) },
  'next-attention': { title: 'Next needing you', icon: BellRing, key: 'J', run: openNextNeedingYou },
  palette: { title: 'Commands', icon: CommandIcon, key: 'K', run: togglePalette },
  'next-pane': { title: 'Focus the next pane', icon: PanelsTopLeft, key: 'O', run: focusNextPane },
  find: { title: 'Find in terminal', icon: Search, key: 'F', available: inSession, run: findInTerminal },
  panel: { title: 'Show or hide the side panel', icon: PanelRight, key: 'B', available: inSession, run: togglePanel },
  notes: {
    title: 'Notes',
    icon: NotebookPen,
    available: inSession,
    run: () => goToPanel('notes', '[aria-label=Notes]'),
  },
  'session-messages': {
    title: 'Message this session',
    icon: MessagesSquare,
    available: inSession,
    run: () => goToPanel('messages', '[aria-label=Message]'),
  },
  'changes-beside': {
    title: 'Show or hide changes beside the terminal',
    icon: Columns2,
    available: inRepository,
    run: toggleBeside,
  },
  timeline: {
    title: 'Timeline of checkpoints',
    icon: History,
    available: inRepository,
    run: () => goToPanel('timeline', '[aria-label=Checkpoints] button'),
  },
  'next-tab': { title: 'Next tab', icon: ChevronRight, key: ']', available: inSession, run: () => stepTab(1) },
  'previous-tab': { title: 'Previous tab', icon: ChevronLeft, key: '[', available: inSession, run: () => stepTab(-1) },
  orchestrator: {
    title: 'Open the orchestrator',
    icon: Workflow,
    run: async () => openSession((await call('orchestrator.open', {})).id),
  },
  'add-machine': { title: 'Add a machine', icon: Server, run: () => openDialog('add-machine') },
  'add-project': { title: 'Add a project', icon: FolderPlus, run: addProject },
  'resume-all': {
    title: 'Resume all interrupted sessions',
    icon: Play,
    risk: 'bulk',
    available: () => engineState().sessions.some(isInterrupted),
    run: resumeInterrupted,
  },
  'new-scratch': {
    title: 'New session with no repository',
    icon: Plus,
    run: () => newSession(null, { mode: 'no-repo' }),
  },
  usage: { title: 'Token and memory usage', icon: Gauge, run: () => openDialog('usage') },
  trash: { title: 'Trash', icon: Trash2, run: () => navigate({ screen: 'trash' }) },
  'land-done': { title: 'Land all done sessions', icon: GitMerge, run: () => landDone(engineState().sessions) },
  'delete-done': { title: 'Delete all done sessions', icon: Trash2, risk: 'bulk', run: () => deleteAll('done') },
  'delete-stopped': {
    title: 'Delete all stopped sessions',
    icon: Trash2,
    risk: 'bulk',
    run: () => deleteAll('stopped'),
  },
  'empty-trash': { title: 'Empty trash', icon: Trash2, run: () => erase() },
  doctor: {
    title: 'Run the doctor',
    icon: Stethoscope,
    run: () => navigate({ screen: 'settings', section: 'doctor' }),
  },
  settings: { title: 'Settings', icon: Settings, key: ',', run: () => navigate({ screen: 'settings' }) },
  'theme-light': { title: 'Use the light theme', icon: Sun, run: () => call('settings.set', { theme: 'light' }) },
  'theme-dark': { title: 'Use the dark theme', icon: Moon, run: () => call('settings.set', { theme: 'dark' }) },
  'theme-system': {
    title: 'Use the system theme',
    icon: Monitor,
    run: () => call('settings.set', { theme: 'system' }),
  },
  demo: { title: 'Try the demo', icon: FlaskConical, run: startDemo },
  'remove-demo': {
    title: 'Remove the demo',
    icon: Trash2,
    available: () => engineState().projects.some(isDemo),
    run: removeDemo,
  },
} satisfies Record<string, Command>

export type CommandName = keyof typeof commands

export const allCommands: Command[] = Object.values(commands)
export const availableCommands = () => allCommands.filter(({ available }) => available?.() ?? true)
export const runCommand = (name: CommandName) => attempt(commands[name].run)
