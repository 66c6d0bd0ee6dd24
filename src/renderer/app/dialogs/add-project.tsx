// oxlint-disable jsx-a11y/prefer-tag-over-role, jsx-a11y/click-events-have-key-events, jsx-a11y/interactive-supports-focus -- a combobox: the field keeps the focus and takes the keys
import clsx from 'clsx'
import { Folder, FolderGit2 } from 'lucide-react'
import { useRef, useState, type KeyboardEvent } from 'react'
import { closeAfter, closeDialog, useNavigation } from '../../common/navigation'
import { useEngineState } from '../../engine/store'
import { useAnswer } from '../../engine/use-answer'
import { Button } from '../../ui/button'
import { Dialog, DialogFooter } from '../../ui/dialog'
import { Input } from '../../ui/fields'
import { Key, Problem } from '../../ui/text'
import { useFormDraft } from '../../ui/use-form-draft'
import { useWork } from '../../ui/use-work'
import { addProjectAt, moveProjectTo } from '../../common/projects/project-actions'
import { MENU_ROW } from '../../ui/layout'

const NOTHING_CHOSEN = -1
/** The field starts at `~/`, and a whole path that is typed or pasted after it takes its place. */
const fromLastRoot = (typed: string) => typed.replace(/^.*\/(?=\/|~\/)/, '')
const reveal = (element: HTMLElement | null) => element?.scrollIntoView({ block: 'nearest' })

export function AddProject() {
  const machine = useNavigation(({ subject }) => subject)
  const title = machine ? `Add a project on ${machine}` : 'Add a project'
  return <RepositoryPicker title={title} answer="Add project" machine={machine} onPick={addProjectAt} />
}

export function LocateProject() {
  const id = useNavigation(({ subject }) => subject) ?? ''
  const name = useEngineState(({ projects }) => projects.find((project) => project.id === id)?.name)
  return (
    <RepositoryPicker
      title={`Where is ${name} now?`}
      answer="Use this folder"
      onPick={(path) => moveProjectTo(id, path)}
    />
  )
}

interface PickerProps {
  title: string
  /** The label of the main button. */
  answer: string
  machine?: string | null
  onPick: (path: string) => Promise<void>
}

function RepositoryPicker({ title, answer, machine, onPick }: PickerProps) {
  const form = useFormDraft(title, { path: '~/' })
  const { path } = form.draft
  const [chosen, setChosen] = useState(NOTHING_CHOSEN)
  const field = useRef<HTMLInputElement>(null)
  const prefix = machine ? `${machine}:` : ''
  const listing = useAnswer('folder.list', path ? { path: prefix + path } : null)
  const folders = listing.value?.map((folder) => ({ ...folder, path: folder.path.slice(prefix.length) })) ?? []
  const { busy, problem, start } = useWork()

  const add = (repository: string) => start(() => closeAfter(onPick(prefix + repository)).then(form.discard))
  function edit(next: string) {
    form.edit({ path: next })
    setChosen(NOTHING_CHOSEN)
    field.current?.focus()
  }
  const pick = (folder: (typeof folders)[number]) => (folder.isRepository ? add(folder.path) : edit(`${folder.path}/`))
  function onKeyDown(event: KeyboardEvent) {
    const folder = folders[chosen]
    const completion = folder ?? (path.endsWith('/') ? undefined : folders[0])
    if (event.key === 'ArrowDown') setChosen(Math.min(chosen + 1, folders.length - 1))
    else if (event.key === 'ArrowUp') setChosen(Math.max(chosen - 1, NOTHING_CHOSEN))
    else if (event.key === 'Tab' && !event.shiftKey && completion) edit(`${completion.path}/`)
    else if (event.key === 'Enter' && folder) pick(folder)
    else return
    event.preventDefault()
  }

  return (
    <Dialog title={title} onClose={closeDialog}>
      <form onSubmit={(event) => (event.preventDefault(), add(path.trim()))}>
        <div className="grid gap-2 p-4 pt-3">
          <Input
            ref={field}
            role="combobox"
            aria-label="Path of a git repository"
            aria-expanded
            aria-controls="folders"
            aria-activedescendant={folders[chosen] && `folder-${chosen}`}
            className="font-mono"
            value={path}
            onChange={({ target }) => edit(fromLastRoot(target.value))}
            onKeyDown={onKeyDown}
          />
          <div id="folders" role="listbox" aria-label="Folders" className="h-56 overflow-y-auto">
            {folders.map((folder, index) => (
              <div
                key={folder.path}
                id={`folder-${index}`}
                ref={index === chosen ? reveal : undefined}
                role="option"
                aria-selected={index === chosen}
                className={clsx(MENU_ROW, 'hover:bg-raised/60 aria-selected:bg-raised')}
                onClick={() => pick(folder)}
              >
                {folder.isRepository ? <FolderGit2 className="text-accent" /> : <Folder className="text-muted" />}
                <span className="truncate">{folder.path.split('/').at(-1)}</span>
                {folder.isRepository && <span className="ml-auto text-xs text-muted">Repository</span>}
              </div>
            ))}
            {folders.length === 0 && (listing.value || listing.error) && (
              <div role="option" aria-disabled aria-selected={false} className="p-2.5 text-muted">
                {listing.error ?? 'No folders here'}
              </div>
            )}
          </div>
          <Problem>{problem}</Problem>
        </div>
        <DialogFooter>
          <span className="text-xs text-muted">
            A git repository on {machine ?? "the engine's machine"}. <Key>Tab</Key> completes.
          </span>
          <Button primary type="submit" busy={busy} disabled={!path.trim()}>
            {answer}
          </Button>
        </DialogFooter>
      </form>
    </Dialog>
  )
}
