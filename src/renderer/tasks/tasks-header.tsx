import { Ellipsis, Plus, Search, Workflow } from 'lucide-react'
import { useEffect, useRef } from 'react'
import type { Project } from '../../shared/project'
import { commands } from '../app/commands'
import { openDialog } from '../app/navigation'
import { isPlainKey } from '../app/plain-key'
import { useEngineState } from '../engine/store'
import { Button, IconButton } from '../ui/button'
import { Input, Select } from '../ui/fields'
import { ScreenHeader, Title } from '../ui/layout'
import { openMenu } from '../ui/menu'
import { Segments } from '../ui/segments'
import { Key } from '../ui/text'
import { openTasks, useTasks, type TasksView } from './tasks-state'

const VIEWS: { value: TasksView; label: string }[] = [
  { value: 'board', label: 'Board' },
  { value: 'ready', label: 'Ready' },
  { value: 'documents', label: 'Documents' },
  { value: 'graph', label: 'Graph' },
]

function Tools() {
  const query = useTasks((tasks) => tasks.query)
  const search = useRef<HTMLInputElement>(null)
  useEffect(() => {
    function onKeyDown(event: KeyboardEvent) {
      if (!isPlainKey(event)) return
      if (event.key === '/') search.current?.select()
      else if (event.key === 'n') openDialog('new-document')
      else if (event.key.startsWith('Arrow')) document.querySelector<HTMLElement>('[data-task]')?.focus()
      else return
      if (!event.key.startsWith('Arrow')) event.preventDefault()
    }
    addEventListener('keydown', onKeyDown)
    return () => removeEventListener('keydown', onKeyDown)
  }, [])
  return (
    <>
      <span className="relative flex max-w-58 min-w-24 flex-1 items-center text-muted">
        <Search className="pointer-events-none absolute left-2.5" />
        <Input
          ref={search}
          type="search"
          aria-label="Search documents"
          placeholder="Search"
          maxLength={1000}
          className="w-full pl-8 min-[1100px]:pr-8"
          value={query}
          onChange={({ target }) => useTasks.setState({ query: target.value })}
        />
        <span className="pointer-events-none absolute right-2 flex max-[1100px]:hidden">
          <Key>/</Key>
        </span>
      </span>
      <Button icon={Workflow} title="Dispatch" onClick={() => openDialog('dispatch')}>
        <span className="max-[1100px]:sr-only">Dispatch</span>
      </Button>
      <IconButton
        icon={Ellipsis}
        label="Import, push or pull"
        onClick={(event) => openMenu(event, 'Sharing', [commands.import, commands.push, commands.pull])}
      />
      <Button primary icon={Plus} onClick={() => openDialog('new-document')}>
        New
      </Button>
    </>
  )
}

export function TasksHeader({ project, hasKb }: { project: Project; hasKb: boolean }) {
  const view = useTasks((tasks) => tasks.view)
  const projects = useEngineState((state) => state.projects)
  return (
    <ScreenHeader>
      <span className="shrink-0">
        <Title>Tasks</Title>
      </span>
      {hasKb && (
        <Segments label="Task views" value={view} options={VIEWS} onChange={(chosen) => openTasks({ view: chosen })} />
      )}
      <div className="flex min-w-0 flex-1 items-center justify-end gap-2">
        <Select
          aria-label="Project"
          className="max-w-40 min-w-20"
          value={project.id}
          options={projects.map(({ id, name }) => ({ value: id, label: name }))}
          onChange={(chosen) => openTasks({ project: chosen, selected: null })}
        />
        {hasKb && <Tools />}
      </div>
    </ScreenHeader>
  )
}
