import type { ComponentType } from 'react'
import type { Project } from '../../../shared/project'
import type { Session } from '../../../shared/session'
import { Composer } from '../../common/messages/composer'
import { MessageList } from '../../common/messages/message-list'
import { usePanel, type PanelTab } from '../../common/sessions/panel-state'
import { DocumentBody } from '../../common/tasks/document-body'
import { StatusSelect } from '../../common/tasks/document-fields'
import { documentKey, openDocument } from '../../common/tasks/tasks-state'
import { useKb } from '../../common/tasks/use-kb'
import { useEngineState } from '../../engine/store'
import { Pending } from '../../ui/layout'
import { Segments } from '../../ui/segments'
import { Timeline } from './timeline'
import { LinksPanel } from './links-panel'
import { NotesEditor } from './notes-editor'

function TaskEditor({ project, slug }: { project: Project; slug: string }) {
  const { value: task, error } = useKb('kb.show', project.id, { repo: project.path, slug, commits: false })
  if (!task) return <Pending error={error} />
  return (
    <>
      <div className="flex items-center gap-2 px-3.5">
        <button
          className="min-w-0 flex-1 text-left font-semibold wrap-anywhere hover:text-accent"
          onClick={() => openDocument(project.id, slug)}
        >
          {task.title}
        </button>
        <StatusSelect project={project} document={task} />
      </div>
      <DocumentBody project={project} slug={slug} />
    </>
  )
}

function SessionTask({ session: { projectId, task } }: { session: Session }) {
  const project = useEngineState(({ projects }) => projects.find(({ id }) => id === projectId))
  return project && task && <TaskEditor key={documentKey(project.id, task)} project={project} slug={task} />
}

function SessionMessages({ session: { id } }: { session: Session }) {
  return (
    <>
      <MessageList query={{ session: id }} empty="One sent from here waits until the agent can take it in." />
      <Composer key={id} draftKey={id} address={{ to: id }} />
    </>
  )
}

function Notes({ session }: { session: Session }) {
  return <NotesEditor key={session.worktreeId} worktree={session.worktreeId} />
}

const TABS: { value: PanelTab; label: string; View: ComponentType<{ session: Session }> }[] = [
  { value: 'notes', label: 'Notes', View: Notes },
  { value: 'task', label: 'Task', View: SessionTask },
  { value: 'messages', label: 'Messages', View: SessionMessages },
  { value: 'timeline', label: 'Timeline', View: Timeline },
]

export function SidePanel({ session }: { session: Session }) {
  const tabs = TABS.filter(({ value }) => (value !== 'task' || session.task) && (value !== 'timeline' || session.repo))
  const tab = usePanel((panel) => (tabs.some(({ value }) => value === panel.tab) ? panel.tab : 'notes'))
  const View = TABS.find(({ value }) => value === tab)?.View ?? Notes
  return (
    <>
      <div className="max-h-[45%] shrink-0 overflow-y-auto">
        <LinksPanel session={session} />
      </div>
      <div className="px-3 py-2">
        <Segments
          label="Panel tabs"
          value={tab}
          options={tabs}
          onChange={(chosen) => usePanel.setState({ tab: chosen })}
        />
      </div>
      <div className="flex min-h-0 flex-1 flex-col">
        <View session={session} />
      </div>
    </>
  )
}
