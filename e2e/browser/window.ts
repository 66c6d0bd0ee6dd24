import axe from 'axe-core'
import { expect, test as base } from '../fixtures'

export { expect }

/** An agent that enters whichever state it is told to: a line such as `working` or `blocked Shall I?`. */
export const PUPPET = String.raw`#!/bin/bash
report() { printf '\033]7501;state=%s:kind=question:msg=%s\033\\' "$1" "$(printf %s "$2" | base64 | tr -d '\n')"; }
echo "puppet $SENNIT_SESSION_NAME is ready"
if [ -n "$1" ]; then report working; else report idle; fi
while read -r state text; do
  [ "$state" = exit ] && exit "$text"
  report "$state" "$text"
done
`

export const CONFIG = 'default_agent = "puppet"\n[agents.puppet]\ncommand = "puppet"\n'

/** Decides what the page finds when it looks for a graphics card. WebGL itself is then the browser's own. */
function pretendGraphicsCard(isThere) {
  OffscreenCanvas.prototype.getContext = new Proxy(Reflect.get(OffscreenCanvas.prototype, 'getContext'), {
    apply: (real, canvas, [type, options]) =>
      type === 'webgl2' ? (isThere ? real.call(canvas, type) : null) : real.call(canvas, type, options),
  })
}

export const test = base.extend({
  /** Off by default: drawn with the DOM, a terminal's text can be read. */
  webgl: [false, { option: true }],

  /** The page, with the ways a person finds things on it. Any uncaught error or policy violation fails the test. */
  ui: async ({ page, sennit, webgl }, use) => {
    sennit.program('puppet', PUPPET)
    sennit.config(CONFIG)
    const errors = []
    page.on('pageerror', (error) => errors.push(error.stack))
    page.on('console', (message) => /Content Security Policy/.test(message.text()) && errors.push(message.text()))
    await page.addInitScript(pretendGraphicsCard, webgl)
    const column = (name) => page.getByRole('region', { name, exact: true })
    const sidebar = page.getByRole('navigation', { name: 'Sidebar' })

    const shortcut = (key) => page.keyboard.press(`${process.platform === 'darwin' ? 'Meta' : 'Control+Shift'}+${key}`)

    async function violations() {
      if (!(await page.evaluate(() => 'axe' in globalThis))) await page.evaluate(axe.source)
      return page.evaluate(async () => {
        // What a program prints, and in which colours, is not the window's to decide.
        const found = await globalThis.axe.run({ exclude: '.xterm-rows' }, { resultTypes: ['violations'] })
        return found.violations.flatMap(({ id, nodes }) =>
          nodes.map((node) => `${id}: ${node.html} ${node.failureSummary}`),
        )
      })
    }

    await use({
      async open() {
        const { origin, singleUseToken } = await sennit.call('browser.access')
        await page.goto(`${origin}/#token=${singleUseToken}`)
        await expect(page.getByText('Engine running')).toBeVisible()
      },
      start: (repo, name, more = {}) => sennit.call('session.create', { repo, name, ...more }),
      async tell(session, text) {
        await sennit.shows(session, 'is ready')
        await sennit.call('session.type', { session, text: `${text}\r`, submit: false })
      },
      column,
      card: (name, columnName) => (columnName ? column(columnName) : page).getByRole('article', { name, exact: true }),
      sidebar,
      openSession: (name) => sidebar.getByTitle(name, { exact: true }).click(),
      terminal: page.getByRole('region', { name: 'Terminal' }).locator('.xterm-rows'),
      shortcut,
      async palette(query) {
        await shortcut('K')
        await page.getByRole('combobox', { name: 'Search commands, sessions and what was said' }).fill(query)
        await page.keyboard.press('Enter')
      },
      button: (name, within = page) => within.getByRole('button', { name, exact: true }),
      violations,
      expectAccessible: async () => expect(await violations()).toEqual([]),
    })
    expect(errors).toEqual([])
  },
})
