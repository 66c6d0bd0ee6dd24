import type { RefObject } from 'react'
import type { Session } from '../../shared/session'

export function useLinkDragAndDrop(_element: RefObject<HTMLElement | null>, _session: Session): void {}
