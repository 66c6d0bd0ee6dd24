// oxlint-disable jsx-a11y/prefer-tag-over-role, jsx-a11y/click-events-have-key-events, jsx-a11y/interactive-supports-focus -- the prompt keeps the focus and takes the keys
import clsx from 'clsx'
import { Paperclip, X } from 'lucide-react'
import { useRef, useState, type ComponentProps, type KeyboardEvent } from 'react'
import { flushSync } from 'react-dom'
import { pastedFiles, refuseTooMuch } from '../../common/attachments'
import { PromptField } from '../../common/form-dialog'
import { useSessionDraft } from '../../common/new-session/draft'
import { useAnswer } from '../../engine/use-answer'
import { IconButton } from '../../ui/button'
import { useFileDrop } from '../../ui/file-drop'
import { MENU_ROW } from '../../ui/layout'
import { attempt } from '../../ui/toasts'

const MENTION = /(?<=^|\s)@([^\s@"]*)$/
const STEPS: Record<string, number> = { ArrowDown: 1, ArrowUp: -1 }

const attach = (files: File[]) =>
  attempt(() => {
    const attached = [...useSessionDraft.getState().attached, ...files]
    refuseTooMuch(attached)
    useSessionDraft.setState({ attached })
  })

/** The prompt of a new session. It takes pasted and dropped files, and completes `@path` from a repository. */
export function PromptEditor({ repo, ...look }: { repo: string | undefined } & ComponentProps<'textarea'>) {
  const { prompt, attached, dir } = useSessionDraft()
  const field = useRef<HTMLTextAreaElement>(null)
  const picker = useRef<HTMLInputElement>(null)
  const drop = useFileDrop(attach)
  const [caret, setCaret] = useState(0)
  const [chosen, setChosen] = useState(0)
  const mention = repo ? MENTION.exec(prompt.slice(0, caret)) : null
  const query = mention?.[1]
  const input = repo && query !== undefined ? { repo, query, dir: dir.trim() || undefined } : null
  const found = useAnswer('project.files', input, { keepsLast: true }).value
  const paths = (mention && found) || []

  function complete(path: string): void {
    const before = `${prompt.slice(0, mention?.index)}@${/\s/.test(path) ? `"${path}"` : path} `
    flushSync(() => useSessionDraft.setState({ prompt: before + prompt.slice(caret) }))
    field.current?.focus()
    field.current?.setSelectionRange(before.length, before.length)
    setCaret(before.length)
  }

  function onKeyDown(event: KeyboardEvent): void {
    const [step, path] = [STEPS[event.key], paths[chosen] ?? paths[0]]
    if (!path || event.shiftKey || event.nativeEvent.isComposing) return
    if (step) setChosen((chosen + step + paths.length) % paths.length)
    else if (event.key === 'Tab' || event.key === 'Enter') complete(path)
    else return
    event.preventDefault()
    event.stopPropagation()
  }

  return (
    <div
      className={clsx('relative grid gap-2', drop.isOver && 'rounded-lg outline outline-accent outline-dashed')}
      {...drop.target}
    >
      <PromptField
        {...look}
        ref={field}
        value={prompt}
        aria-controls={paths.length > 0 ? 'paths' : undefined}
        aria-activedescendant={paths[chosen] && `path-${chosen}`}
        onKeyDownCapture={onKeyDown}
        onSelect={({ currentTarget }) => setCaret(currentTarget.selectionStart)}
        onChange={({ target }) => (
          useSessionDraft.setState({ prompt: target.value }),
          setCaret(target.selectionStart),
          setChosen(0)
        )}
        onPaste={(event) => {
          const files = pastedFiles(event.clipboardData)
          if (files.length === 0) return
          event.preventDefault()
          attach(files)
        }}
      />
      <IconButton
        icon={Paperclip}
        label="Attach files"
        tabIndex={-1}
        className="absolute top-1.5 right-1.5"
        onClick={() => picker.current?.click()}
      />
      <input
        ref={picker}
        type="file"
        multiple
        hidden
        onChange={({ target }) => (attach([...(target.files ?? [])]), (target.value = ''))}
      />
      {paths.length > 0 && (
        <div
          id="paths"
          role="listbox"
          aria-label="Files"
          className="absolute top-full z-10 mt-1 w-full rounded-lg border border-edge bg-card p-1 shadow-float"
        >
          {paths.map((path, index) => (
            <div
              key={path}
              id={`path-${index}`}
              role="option"
              aria-selected={index === chosen}
              className={clsx(MENU_ROW, 'hover:bg-raised/60 aria-selected:bg-raised')}
              onClick={() => complete(path)}
            >
              <code className="truncate text-xs">{path}</code>
            </div>
          ))}
        </div>
      )}
      {attached.length > 0 && (
        <ul aria-label="Attachments" className="flex flex-wrap gap-1.5 text-xs">
          {attached.map((file, index) => (
            <li key={index} className="flex max-w-60 items-center gap-1 rounded-md bg-raised pl-2">
              <span className="truncate">{file.name}</span>
              <IconButton
                icon={X}
                label={`Remove ${file.name}`}
                onClick={() => useSessionDraft.setState({ attached: attached.toSpliced(index, 1) })}
              />
            </li>
          ))}
        </ul>
      )}
    </div>
  )
}
