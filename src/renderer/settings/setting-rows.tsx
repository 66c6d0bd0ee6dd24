import { useId, type ComponentProps, type ReactNode } from 'react'
import { Input } from '../ui/fields'
import { Message } from '../ui/text'

export function Section({ title, children }: { title: string; children: ReactNode }) {
  return (
    <section aria-label={title} className="grid gap-2">
      <h2 className="font-semibold">{title}</h2>
      <div className="grid divide-y rounded-lg border bg-card">{children}</div>
    </section>
  )
}

interface SettingProps {
  label: string
  hint?: string
  /** Given the id that ties the control to its label. */
  children: (id: string) => ReactNode
}

export function Setting({ label, hint, children }: SettingProps) {
  const id = useId()
  return (
    <div className="flex min-h-12 items-center gap-4 px-4 py-2">
      <div className="flex-1">
        <label htmlFor={id}>{label}</label>
        <p className="text-xs leading-5 text-muted">{hint && <Message>{hint}</Message>}</p>
      </div>
      {children(id)}
    </div>
  )
}

/** Saves on Enter or on leaving the field, since half a value is rarely a valid one. */
export function SavedInput({
  value,
  onSave,
  ...props
}: ComponentProps<'input'> & { value: string; onSave: (value: string) => void }) {
  const save = (field: HTMLInputElement) => field.value !== value && onSave(field.value.trim())
  return (
    <Input
      ref={(field) => {
        if (field && field !== document.activeElement) field.value = value
      }}
      className="w-52"
      onBlur={({ target }) => save(target)}
      onKeyDown={({ key, currentTarget }) => key === 'Enter' && save(currentTarget)}
      {...props}
    />
  )
}
