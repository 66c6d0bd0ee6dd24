import { CircleCheck, CircleX, Hourglass } from 'lucide-react'
import { useEffect, useState } from 'react'
import { hasCode } from '../../../shared/errors'
import { isLanding, type Session } from '../../../shared/session'
import { call } from '../../engine/connection'
import { Chip } from '../../ui/text'
import { openDialog } from '../navigation'

const SHOWN_CHARACTERS = 64_000
const LOOKS = {
  running: { icon: Hourglass, label: 'Checking', tint: '' },
  passed: { icon: CircleCheck, label: 'Check passed', tint: '[&_svg]:text-done' },
  failed: { icon: CircleX, label: 'Check failed', tint: '[&_svg]:text-danger' },
}

export const TEXT_BOX = 'rounded-md border bg-canvas p-2 text-xs wrap-anywhere whitespace-pre-wrap select-text'

export const canCheck = (session: Session) =>
  session.repo !== null && !session.mirrorOf && session.check?.state !== 'running' && !isLanding(session)

/** The card shows what comes of it. A check that needs approval leads to the dialog that asks for that. */
export async function runCheck({ id }: Session): Promise<void> {
  await call('check.run', { session: id }).catch(async (error: unknown) => {
    if (hasCode(error, 'cancelled')) return
    const checks = hasCode(error, 'forbidden') ? await call('landing.checks', { session: id }) : []
    if (checks.some(({ obstacle }) => obstacle)) openDialog('check', id)
    else throw error
  })
}

export function CheckChip({ session: { id, check } }: { session: Session }) {
  if (!check) return null
  const { icon, label, tint } = LOOKS[check.state]
  return (
    <button
      title={check.text}
      className={`flex max-w-full shrink-0 ${tint}`}
      onClick={(event) => (event.stopPropagation(), openDialog('check', id))}
    >
      <Chip icon={icon}>{label}</Chip>
    </button>
  )
}

/** A reversed column starts at its end and stays there as text arrives, unless the reader has scrolled up. */
export function CheckOutput({ children }: { children: string }) {
  return (
    <div
      role="log"
      aria-label="Output of the check"
      aria-live="off"
      // oxlint-disable-next-line jsx-a11y/no-noninteractive-tabindex -- the keyboard must be able to scroll it
      tabIndex={0}
      className={`flex max-h-72 min-h-0 flex-col-reverse overflow-y-auto ${TEXT_BOX}`}
    >
      <pre className="whitespace-pre-wrap">{children}</pre>
    </div>
  )
}

/** Follows one run of a check, so give it a new key for the next. */
export function LiveCheckOutput({ session, source }: { session: string; source: 'check.output' | 'landing.output' }) {
  const [output, setOutput] = useState('')
  useEffect(() => {
    const shown = new AbortController()
    const onItem = (text: string) => setOutput((before) => (before + text).slice(-SHOWN_CHARACTERS))
    // It fails only with the connection or the session, and either of those ends the check too.
    call(source, { session }, { onItem, signal: shown.signal }).catch(() => shown.abort())
    return () => shown.abort()
  }, [session, source])
  return output && <CheckOutput>{output}</CheckOutput>
}
