import { expect, test } from 'vitest'
import { placement } from './placement'

const laptop = { x: 0, y: 0, width: 1280, height: 800 }
const monitor = { x: 1280, y: 0, width: 2560, height: 1440 }
const onMonitor = { x: 1500, y: 100, width: 2000, height: 700 }

test('the window opens where it was', () => {
  expect(placement(onMonitor, [laptop, monitor])).toEqual(onMonitor)
})

test('a new window, or one whose screen is gone, is centred and fits', () => {
  expect(placement(undefined, [laptop])).toEqual({ width: 1280, height: 800 })
  expect(placement(onMonitor, [laptop])).toEqual({ width: 1280, height: 700 })
})
