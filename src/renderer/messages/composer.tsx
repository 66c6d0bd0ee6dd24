import { SendHorizontal } from 'lucide-react'
import { useState, type ReactNode } from 'react'
import { call } from '../engine/connection'
import { Button } from '../ui/button'
import { Problem } from '../ui/text'
import { useWork } from '../ui/use-work'

/** `children` choose the address. */
export function Composer({ address, children }: { address: { to?: string; topic?: string }; children?: ReactNode }) {
  const [body, setBody] = useState('')
  const { busy, problem, start } = useWork()
  const send = () => body.trim() && start(() => call('message.send', { ...address, body }).then(() => setBody('')))
  return (
    <div className="grid shrink-0 grid-cols-1 gap-1.5 border-t p-2.5">
      <Problem className="text-xs">{problem}</Problem>
      <div className="flex items-end gap-2">
        {children}
        <textarea
          aria-label="Message"
          placeholder="Message…"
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
