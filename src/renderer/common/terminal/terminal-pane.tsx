import clsx from 'clsx'
import { ClipboardPaste, Copy, Keyboard, Search, TextSelect, Unplug } from 'lucide-react'
import { useEffect, useRef, type MouseEvent } from 'react'
import { useNavigation } from '../navigation'
import { closeFind, findInTerminal, useSessionView } from '../sessions/view-state'
import { Button } from '../../ui/button'
import { useFileDrop } from '../../ui/file-drop'
import { Banner } from '../../ui/layout'
import { openMenu } from '../../ui/menu'
import { attempt } from '../../ui/toasts'
import { pastedFiles } from '../attachments'
import { stopCatchingKeys } from './early-keys'
import { FindBar } from './find-bar'
import { imagesOnClipboard, pathsFor } from './pasted-files'
import { copySelection } from './screen'
import { asKeys, typeAheadOf, useHeldText } from './type-ahead'
import { asPaste, pasteable, quotedPaths } from './typed-text'
import { useAttachment, useScreen } from './use-screen'

interface TerminalPaneProps {
  terminal: string
  /** It changes when a new process starts in the terminal. */
  pid: number | null
  /** The name of its session, when it is one of several on screen. Find is for a terminal that is alone. */
  tileOf?: string
}

export function TerminalPane({ terminal, pid, tileOf }: TerminalPaneProps) {
  const parent = useRef<HTMLDivElement>(null)
  const screen = useScreen(terminal, parent)
  const xterm = screen?.xterm
  const { isLost, retry } = useAttachment(terminal, screen, pid)
  const findRequests = useSessionView((view) => view.findRequests)
  const drop = useFileDrop((files) => attempt(() => pasteFiles(files)))
  useEffect(() => closeFind, [])
  const heldText = useHeldText((held) => held[terminal])
  const route = useNavigation((navigation) => navigation.route)
  useEffect(() => xterm?.focus(), [xterm])
  // Opening the session that is already on screen mounts no new pane, so this one must take the focus again.
  useEffect(() => {
    if (xterm && stopCatchingKeys()) xterm.focus()
  }, [xterm, route])
  // The Resume button vanishes as the process starts, which leaves nothing with the focus.
  useEffect(() => {
    if (document.activeElement === document.body) xterm?.focus()
  }, [xterm, pid])

  function paste(text: string) {
    const typeAhead = typeAheadOf(terminal)
    // Until it has attached, xterm cannot know whether the program wants pastes marked.
    if (typeAhead.isHolding()) typeAhead.type(asKeys(asPaste(text)))
    else xterm?.paste(pasteable(text))
    xterm?.focus()
  }
  async function pasteFiles(files: File[]) {
    if (files.length > 0) paste(quotedPaths(await pathsFor(terminal, files)))
  }
  async function pasteClipboard() {
    const text = await navigator.clipboard.readText()
    return text ? paste(text) : pasteFiles(await imagesOnClipboard())
  }
  function onContextMenu(event: MouseEvent) {
    if (!xterm) return
    openMenu(event, 'Terminal', [
      { title: 'Copy', icon: Copy, run: () => copySelection(xterm) },
      { title: 'Paste', icon: ClipboardPaste, run: pasteClipboard },
      { title: 'Select all', icon: TextSelect, run: () => xterm.selectAll() },
      ...(tileOf ? [] : [{ title: 'Find', icon: Search, run: findInTerminal }]),
    ])
  }

  return (
    <>
      <section
        aria-label={tileOf ? `Terminal of ${tileOf}` : 'Terminal'}
        data-pane
        className={clsx(
          'relative min-h-0 flex-1 py-2.5 pl-4',
          drop.isOver && 'outline -outline-offset-4 outline-accent outline-dashed',
        )}
        {...drop.target}
      >
        <div
          ref={parent}
          className="isolate h-full overflow-hidden"
          onContextMenu={onContextMenu}
          onPasteCapture={(event) => {
            event.preventDefault()
            event.stopPropagation()
            const files = pastedFiles(event.clipboardData)
            if (files.length > 0) attempt(() => pasteFiles(files))
            else paste(event.clipboardData.getData('text/plain'))
          }}
        />
        {screen && findRequests > 0 && <FindBar screen={screen} requests={findRequests} onClose={closeFind} />}
      </section>
      {heldText && (
        <Banner icon={Keyboard} title="What you typed ahead waits until this request is answered" text={heldText}>
          <Button small onClick={() => (typeAheadOf(terminal).discard(), xterm?.focus())}>
            Discard
          </Button>
        </Banner>
      )}
      {isLost && (
        <Banner icon={Unplug} title="This terminal is not connected." text="What you type is kept until it is.">
          <Button small onClick={retry}>
            Reconnect
          </Button>
        </Banner>
      )}
    </>
  )
}
