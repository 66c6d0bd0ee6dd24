import { FolderPlus } from 'lucide-react'
import type { ReactNode } from 'react'
import type { Project } from '../../../shared/project'
import { awaitsReview } from '../../../shared/session'
import { BOARD_VIEWS } from '../../common/board/board-views'
import { commands, runCommand, type CommandName } from '../../common/commands'
import { UnreadCount } from '../../common/messages/unread-count'
import { useNavigation, type ScreenName } from '../../common/navigation'
import { addDroppedProjects } from '../../common/projects/project-actions'
import { useAttentionCount } from '../../common/sessions/fleet-actions'
import { useTasksProject } from '../../common/tasks/tasks-state'
import { useKb } from '../../common/tasks/use-kb'
import { useEngineState } from '../../engine/store'
import { IconButton } from '../../ui/button'
import { usePathDrop } from '../../ui/file-drop'
import { Logo } from '../../ui/logo'
import { ProjectTree } from './project-tree'
import { AttentionCount } from './rows'
import { ROW } from '../../ui/layout'

function ProjectReadyCount({ project }: { project: Project }) {
  const ready = useKb('kb.status', project.id, { repo: project.path }).value?.ready
  return ready ? <span className="ml-auto text-xs text-muted">{ready.toLocaleString()} ready</span> : null
}

/** Counts the ready tasks of the project that the Tasks link opens. */
function ReadyCount() {
  const project = useTasksProject()
  return project && <ProjectReadyCount key={project.id} project={project} />
}

function UnreadResults() {
  const count = useEngineState(({ sessions }) => sessions.filter((each) => each.unread && awaitsReview(each)).length)
  return (
    count > 0 && (
      <span className="ml-auto text-xs text-muted">
        {count}
        <span className="max-[1100px]:sr-only"> unread</span>
      </span>
    )
  )
}

function ScreenLink({ screen, command, children }: { screen: ScreenName; command: CommandName; children?: ReactNode }) {
  const isOpen = useNavigation(
    ({ route }) => (BOARD_VIEWS.some(({ value }) => value === route.screen) ? 'board' : route.screen) === screen,
  )
  const { title, icon: Icon } = commands[command]
  return (
    <button aria-current={isOpen ? 'page' : undefined} className={ROW} onClick={() => runCommand(command)}>
      <Icon className="text-muted" />
      {title}
      {children}
    </button>
  )
}

export function Sidebar() {
  const drop = usePathDrop(addDroppedProjects)
  const needingYou = useAttentionCount()
  return (
    <nav
      aria-label="Sidebar"
      data-pane
      className="relative flex w-48 shrink-0 flex-col border-r bg-panel min-[1100px]:w-59"
      {...drop.target}
    >
      <p className="flex h-12 shrink-0 items-center gap-2 px-3.5 text-base font-semibold">
        <Logo size={22} />
        Sennit
      </p>
      <div className="px-2">
        <ScreenLink screen="board" command="mission-control">
          <AttentionCount count={needingYou} />
        </ScreenLink>
        <ScreenLink screen="review" command="review">
          <UnreadResults />
        </ScreenLink>
        <ScreenLink screen="tasks" command="tasks">
          <ReadyCount />
        </ScreenLink>
        <ScreenLink screen="messages" command="messages">
          <UnreadCount />
        </ScreenLink>
        <ScreenLink screen="automations" command="automations" />
      </div>
      <div className="mt-3 flex items-center justify-between pr-2 pl-4">
        <span className="text-[11px] font-semibold tracking-wider text-muted uppercase">Projects</span>
        <IconButton icon={FolderPlus} label="Add project" onClick={() => runCommand('add-project')} />
      </div>
      <div className="flex min-h-0 flex-1 flex-col overflow-y-auto px-2 pb-2 contain-strict">
        <ProjectTree />
      </div>
      <div className="p-2">
        <ScreenLink screen="trash" command="trash" />
        <ScreenLink screen="settings" command="settings" />
      </div>
      {drop.isOver && (
        <p className="pointer-events-none absolute inset-2 grid place-items-center rounded-lg border border-dashed border-accent bg-panel/90 text-accent">
          Drop to add a project
        </p>
      )}
    </nav>
  )
}
