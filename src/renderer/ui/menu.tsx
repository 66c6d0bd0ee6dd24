import type { LucideIcon } from 'lucide-react'
import { DropdownMenu } from 'radix-ui'
import type { MouseEvent } from 'react'
import { create } from 'zustand'
import { attempt } from './toasts'

interface MenuItem {
  title: string
  icon: LucideIcon
  run: () => unknown
}

interface OpenMenu {
  label: string
  items: MenuItem[]
  left: number
  top: number
  opener: Element | null
}

export const MENU_ROW =
  'flex h-8 items-center gap-2.5 rounded-md px-2.5 outline-none data-highlighted:bg-raised data-[selected=true]:bg-raised'

const useMenu = create<{ menu: OpenMenu | null }>(() => ({ menu: null }))

/** Opens at the pointer for a right click, and otherwise under the button. */
export function openMenu(event: MouseEvent, label: string, items: MenuItem[]): void {
  event.preventDefault()
  event.stopPropagation()
  const { left, bottom } = event.currentTarget.getBoundingClientRect()
  const place = event.type === 'contextmenu' ? { left: event.clientX, top: event.clientY } : { left, top: bottom + 4 }
  useMenu.setState({ menu: { label, items, opener: document.activeElement, ...place } })
}

/** One menu serves the whole window: one for each of 500 cards would cost more than the cards. */
export function Menu() {
  const { menu } = useMenu()
  if (!menu) return null
  const { label, items, left, top, opener } = menu
  return (
    <DropdownMenu.Root open onOpenChange={() => useMenu.setState({ menu: null })}>
      <DropdownMenu.Trigger aria-label={label} tabIndex={-1} className="fixed" style={{ left, top }} />
      <DropdownMenu.Portal>
        <DropdownMenu.Content
          align="start"
          loop
          collisionPadding={8}
          onCloseAutoFocus={(event) => {
            event.preventDefault()
            if (document.activeElement === document.body && opener instanceof HTMLElement) opener.focus()
          }}
          className="z-30 min-w-48 rounded-lg border border-edge bg-card p-1 shadow-float outline-none"
        >
          {items.map(({ title, icon: Icon, run }) => (
            <DropdownMenu.Item key={title} className={MENU_ROW} onSelect={() => attempt(run)}>
              <Icon className="text-muted" />
              {title}
            </DropdownMenu.Item>
          ))}
        </DropdownMenu.Content>
      </DropdownMenu.Portal>
    </DropdownMenu.Root>
  )
}
