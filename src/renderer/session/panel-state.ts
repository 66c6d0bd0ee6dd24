import { create } from 'zustand'
import { persist } from 'zustand/middleware'
import { closeDialog } from '../app/navigation'

export type PanelTab = 'notes' | 'task' | 'messages' | 'timeline'

/** Narrower than this, the panel would leave a terminal fewer than 80 columns. */
const ROOM_FOR_PANEL = 1200

export const usePanel = create(
  persist<{ isOpen: boolean; tab: PanelTab }>(() => ({ isOpen: innerWidth >= ROOM_FOR_PANEL, tab: 'notes' }), {
    name: 'sennit-panel',
  }),
)

export const togglePanel = () => (closeDialog(), usePanel.setState(({ isOpen }) => ({ isOpen: !isOpen })))
export const showInPanel = (tab: PanelTab) => (closeDialog(), usePanel.setState({ isOpen: true, tab }))
