import { once } from 'node:events'
import { _electron } from '@playwright/test'
import { startScreen } from '../e2e/desktop/screen'
import { electronPath, REQUIREMENTS } from '../test/requirements'
import { projectRoot } from '../test/sandbox'

/** Runs `work` where Electron can open windows: on Linux, on a virtual desktop. */
export async function onDesktop<Result>(sennit, work: () => Promise<Result>): Promise<Result> {
  const isLinux = process.platform === 'linux'
  const { met, fix } = REQUIREMENTS.electron
  if (!(isLinux ? met() : electronPath())) throw new Error(`It needs Electron. ${fix}`)
  const screen = isLinux ? await startScreen(sennit) : undefined
  return work().finally(() => screen?.dispose())
}

export function launchElectron(sennit, main = projectRoot) {
  const env = { ...sennit.env, SENNIT_NODE: process.execPath }
  return _electron.launch({ executablePath: electronPath(), args: [main], env })
}

/** By a signal, since Playwright's `close` does not return under every Electron that this runs on. */
export async function quit(app): Promise<void> {
  const child = app.process()
  if (child.kill()) await once(child, 'exit')
}

/** Runs `work` in the desktop app, once its board shows a card. */
export function inWindow<Result>(sennit, work: (page, app) => Promise<Result>): Promise<Result> {
  return onDesktop(sennit, async () => {
    const app = await launchElectron(sennit)
    try {
      const page = await app.firstWindow()
      await page.waitForSelector('[data-card]')
      // tsx wraps named functions in a call to this, also those that are sent to the page.
      await page.evaluate('void (globalThis.__name = (named) => named)')
      return await work(page, app)
    } finally {
      await quit(app)
    }
  })
}

/** Defines `shownXterm()` in the page. It looks through React's state, so that the app need not expose it. */
export function exposeXterm(page): Promise<void> {
  return page.evaluate(() => {
    globalThis.shownXterm = () => {
      const pane = document.querySelector('section[aria-label="Terminal"]') ?? {}
      const element = Object.entries(pane).find(([key]) => key.startsWith('__reactFiber'))?.[1]
      for (const component of [element?.return, element?.return?.alternate]) {
        for (let hook = component?.memoizedState; hook; hook = hook.next) {
          const xterm = hook.memoizedState?.xterm
          if (xterm?.element.isConnected) return xterm
        }
      }
      return undefined
    }
  })
}

/** Clicks a session in the sidebar, and resolves to the milliseconds until the frame that shows its name as output. */
export function openSession(page, session: string): Promise<number> {
  return page.evaluate(async (name) => {
    const frame = () => new Promise((resolve) => requestAnimationFrame(resolve))
    const isShown = (xterm = globalThis.shownXterm()) => {
      if (!xterm || xterm.element.parentElement.style.opacity === '0') return false
      const { active } = xterm.buffer
      return active.getLine(active.baseY + active.cursorY - 1)?.translateToString(true) === name
    }
    const start = performance.now()
    document.querySelector(`button[title="${name}"]`).click()
    do {
      await frame()
      if (performance.now() - start > 30_000) throw new Error(`The terminal of ${name} never showed.`)
    } while (!isShown())
    // A task queued during a frame runs once that frame is painted.
    await new Promise((resolve) => setTimeout(resolve))
    return performance.now() - start
  }, session)
}
