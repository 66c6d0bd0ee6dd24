import { SendHorizontal } from 'lucide-react'
import type { ReactNode } from 'react'
import { call } from '../../engine/connection'
import { Button } from '../../ui/button'
import { useDraft } from '../../ui/drafts'
import { Problem } from '../../ui/text'
import { useWork } from '../../ui/use-work'
import { showReceipts } from './receipts'

interface ComposerProps {
  address: { to?: string; topic?: string }
  /** The key under which unsent text is kept. Each place in the window that has a composer uses its own. */
  draftKey: string
  /** Why nothing can be sent to this address. */
  refusal?: string
  /** The controls that choose the address. */
  children?: ReactNode
}

export function Composer({ address, draftKey, ...rest }: ComposerProps) {
  const send = async (body: string) => showReceipts(await call('message.send', { ...address, body }))
  return <TextComposer label="Message" hint="Message…" draftKey={`message ${draftKey}`} onSend={send} {...rest} />
}

type TextComposerProps = Omit<ComposerProps, 'address'> & {
  label: string
  hint: string
  onSend: (text: string) => Promise<void>
}

/** A box that sends its text on Enter, and keeps it until that has worked. */
export function TextComposer({ label, hint, draftKey, refusal, onSend, children }: TextComposerProps) {
  const [body, setBody] = useDraft(draftKey)
  const { busy, problem, start } = useWork()
  async function post(): Promise<void> {
    await onSend(body)
    // Whatever the user typed while the message was being sent stays.
    setBody((now) => (now.startsWith(body) ? now.slice(body.length) : now))
  }
  const send = () => body.trim() && !refusal && start(post)
  return (
    <div className="grid shrink-0 grid-cols-1 gap-1.5 border-t p-2.5">
      <Problem className="text-xs">{refusal ?? problem}</Problem>
      <div className="flex items-end gap-2">
        {children}
        <textarea
          name="body"
          aria-label={label}
          placeholder={hint}
          rows={Math.min(body.split('\n').length, 8)}
          value={body}
          className="min-w-0 flex-1 resize-none rounded-md border border-edge bg-canvas px-2.5 py-[4.5px]"
          onChange={({ target }) => setBody(target.value)}
          onKeyDown={(event) => {
            if (event.key !== 'Enter' || event.shiftKey || event.nativeEvent.isComposing) return
            event.preventDefault()
            send()
          }}
        />
        <Button icon={SendHorizontal} aria-label="Send" busy={busy} onClick={send} />
      </div>
    </div>
  )
}
