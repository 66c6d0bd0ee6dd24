import { Plus, Search } from 'lucide-react'
import type { KeyboardEvent, Ref } from 'react'
import { runCommand } from '../app/commands'
import { useEngineState } from '../engine/store'
import { Button } from '../ui/button'
import { Input, Select } from '../ui/fields'
import { ScreenHeader, Title } from '../ui/layout'
import { Key } from '../ui/text'
import { setFilter, useBoard } from './board-state'
import { BoardViews } from './board-views'

interface BoardHeaderProps {
  filter: Ref<HTMLInputElement>
  project: string
  onLeaveFilter: () => void
}

export function BoardHeader({ filter, project, onLeaveFilter }: BoardHeaderProps) {
  const query = useBoard((board) => board.query)
  const projects = useEngineState((state) => state.projects)
  function onKeyDown(event: KeyboardEvent<HTMLInputElement>) {
    if (event.nativeEvent.isComposing || !['Escape', 'Enter', 'ArrowDown'].includes(event.key)) return
    event.preventDefault()
    event.currentTarget.blur()
    if (event.key === 'Escape') setFilter({ query: '' })
    else onLeaveFilter()
  }
  return (
    <ScreenHeader>
      <Title>Mission Control</Title>
      <BoardViews />
      <span className="relative ml-auto flex items-center text-muted">
        <Search className="pointer-events-none absolute left-2.5" />
        <Input
          ref={filter}
          type="search"
          aria-label="Filter sessions"
          placeholder="Filter"
          className="w-28 px-8 min-[1240px]:w-58"
          value={query}
          onChange={({ target }) => setFilter({ query: target.value })}
          onKeyDown={onKeyDown}
        />
        <span className="pointer-events-none absolute right-2 flex">
          <Key>/</Key>
        </span>
      </span>
      <Select
        aria-label="Filter by project"
        className="max-w-40"
        value={project}
        options={[
          { value: '', label: 'All projects' },
          ...projects.map(({ id, name }) => ({ value: id, label: name })),
        ]}
        onChange={(chosen) => setFilter({ project: chosen })}
      />
      <Button primary icon={Plus} onClick={() => runCommand('new-session')}>
        New session
      </Button>
    </ScreenHeader>
  )
}
