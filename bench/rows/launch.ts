import { join } from 'node:path'
import { writeFiles } from '../../test/sandbox'
import type { Figure } from '../figure'
import { startPuppets } from '../sessions'
import { inTurn } from '../timing'
import { launchElectron, onDesktop, quit } from '../window'

const EMPTY_APP = {
  'index.html': '<p data-card>Empty</p>',
  'main.cjs': `const { app, BrowserWindow } = require('electron')
app.whenReady().then(() => new BrowserWindow({ width: 1280, height: 800 }).loadFile(__dirname + '/index.html'))`,
}

/** Runs in the page, and resolves after the first frame that has a card. */
async function cardPainted(): Promise<void> {
  do await new Promise((resolve) => requestAnimationFrame(resolve))
  while (!document.querySelector('[data-card]'))
  await new Promise((resolve) => setTimeout(resolve))
}

export async function measure(sennit): Promise<Figure[]> {
  await startPuppets(sennit, 100)
  writeFiles(join(sennit.root, 'empty'), EMPTY_APP)
  const launching = (main?: string) => async () => {
    const start = performance.now()
    const app = await launchElectron(sennit, main)
    try {
      const page = await app.firstWindow()
      await page.waitForLoadState('domcontentloaded')
      await page.evaluate(cardPainted)
      return performance.now() - start
    } finally {
      await quit(app)
    }
  }
  const contenders = [launching(join(sennit.root, 'empty/main.cjs')), launching()]
  const [empty, value] = await onDesktop(sennit, () => inTurn(7, contenders))
  const baseline = { name: 'an empty Electron window', value: empty }
  return [{ name: 'launch to a painted board, 100 sessions', value, unit: 'ms', baseline, target: { times: 1.5 } }]
}
