import { useState, type ComponentProps } from 'react'
import { Input } from '../ui/fields'
import { attempt } from '../ui/toasts'

interface SavedInputProps extends ComponentProps<'input'> {
  value: string
  onSave: (value: string) => Promise<unknown>
}

/** Shows the stored value until it is typed in. Enter or leaving saves, and Escape takes the typing back. */
export function SavedInput({ value, onSave, ...props }: SavedInputProps) {
  const [typed, setTyped] = useState<string | null>(null)
  function save() {
    if (typed === null || typed === value) return setTyped(null)
    attempt(() => onSave(typed.trim()).finally(() => setTyped((now) => (now === typed ? null : now))))
  }
  return (
    <Input
      value={typed ?? value}
      onChange={({ target }) => setTyped(target.value)}
      onBlur={save}
      onKeyDown={({ key, nativeEvent, currentTarget }) => {
        if (key === 'Enter' && !nativeEvent.isComposing) currentTarget.blur()
        if (key === 'Escape') setTyped(null)
      }}
      {...props}
    />
  )
}
