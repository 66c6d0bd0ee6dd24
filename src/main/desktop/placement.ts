import type { Rectangle } from 'electron'

const DEFAULT_SIZE = { width: 1360, height: 860 }
/** How much of the window's top edge must be on a screen for it to be dragged. */
const GRIP_PX = 80

/** Where the window was, unless that screen is gone. Without `x` and `y` it is centred. */
export function placement(last: Rectangle | undefined, screens: Rectangle[]): Partial<Rectangle> {
  const isWithinReach =
    last &&
    screens.some(
      ({ x, y, width, height }) =>
        Math.min(last.x + last.width, x + width) - Math.max(last.x, x) >= GRIP_PX &&
        last.y >= y &&
        last.y <= y + height - GRIP_PX,
    )
  if (isWithinReach) return last
  const wanted = last ?? DEFAULT_SIZE
  const room = screens[0] ?? wanted
  return { width: Math.min(wanted.width, room.width), height: Math.min(wanted.height, room.height) }
}
