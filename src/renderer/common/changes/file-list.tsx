import { Check } from 'lucide-react'
import { useEffect, useRef, type KeyboardEvent } from 'react'
import { DiffSize } from '../../ui/diff-size'
import { spellOutHidden } from '../../ui/hidden-characters'
import { LongList } from '../../ui/long-list'
import type { useViewed } from './looks'
import type { ListedFile } from './use-changes'

const COLOURS = { added: 'text-done', modified: 'text-running', deleted: 'text-danger', renamed: 'text-accent' }
const STEPS: Record<string, number> = { ArrowDown: 1, ArrowUp: -1 }
/** Space leaves a few lines of the last page in view. */
const PAGE = 0.85

interface FileListProps {
  files: ListedFile[]
  selected: ListedFile | undefined
  onSelect: (key: string) => void
  /** Undefined where files cannot be marked. */
  marks?: ReturnType<typeof useViewed>
}

export function FileList({ files, selected, onSelect, marks }: FileListProps) {
  const list = useRef<HTMLElement>(null)
  const current = useRef<HTMLButtonElement>(null)
  const index = selected ? files.indexOf(selected) : 0
  const selectedKey = selected?.key
  useEffect(() => {
    if (selectedKey && list.current?.contains(document.activeElement)) current.current?.focus()
  }, [selectedKey])

  function onKeyDown(event: KeyboardEvent): void {
    const { key, shiftKey, ctrlKey, metaKey, altKey } = event
    const next = files[index + (STEPS[key] ?? NaN)]
    const diff = list.current?.closest('section')?.querySelector('[data-diff]')
    if (ctrlKey || metaKey || altKey) return
    if (next) onSelect(next.key)
    else if (key === ' ') diff?.scrollBy({ top: diff.clientHeight * (shiftKey ? -PAGE : PAGE) })
    else if (key === 'v' && selected && marks) {
      const unviewed = [...files.slice(index + 1), ...files.slice(0, index)].find((file) => !marks.isViewed(file))
      marks.setViewed(selected, !marks.isViewed(selected))
      if (unviewed && !marks.isViewed(selected)) onSelect(unviewed.key)
    } else return
    event.preventDefault()
  }

  return (
    <nav ref={list} aria-label="Changed files" className="min-h-0 flex-1 overflow-y-auto px-1.5 pb-1.5">
      <LongList items={files} keyOf={({ key }) => key} itemHeight={26} selected={selectedKey}>
        {(file) => {
          const label = spellOutHidden(file.label)
          const cut = label.lastIndexOf('/')
          return (
            <button
              ref={file === selected ? current : null}
              title={`${label} (${file.kind})`}
              aria-current={file === selected}
              tabIndex={file === selected ? 0 : -1}
              className="flex h-6.5 w-full items-center gap-2 rounded-md px-1.5 text-left text-xs hover:bg-raised aria-[current=true]:bg-raised"
              onClick={() => onSelect(file.key)}
              onKeyDown={onKeyDown}
            >
              {marks?.isViewed(file) ? (
                <Check aria-label="Viewed" className="-mx-0.5 size-3 text-muted" />
              ) : (
                <code className={COLOURS[file.kind]}>{file.kind.charAt(0).toUpperCase()}</code>
              )}
              <span className="flex-1 truncate">
                {label.slice(cut + 1)} <span className="text-muted">{label.slice(0, Math.max(cut, 0))}</span>
              </span>
              {file.binary ? <span className="text-muted">binary</span> : <DiffSize {...file} />}
            </button>
          )
        }}
      </LongList>
    </nav>
  )
}
