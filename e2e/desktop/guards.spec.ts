import { existsSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { projectRoot } from '../../test/sandbox'
import { expect, test } from './fixtures'

test('the page has no Node, runs no foreign script, and cannot leave', async ({ sennit, launch }) => {
  const opened = join(sennit.root, 'opened')
  sennit.program('xdg-open', `#!/bin/sh\necho "$1" >> '${opened}'\n`)
  const { app, page, window } = await launch()
  const { origin } = await sennit.call('browser.access')

  expect(await window.evaluate(({ webContents }) => webContents.getLastWebPreferences())).toMatchObject({
    sandbox: true,
    contextIsolation: true,
    nodeIntegration: false,
    webviewTag: false,
  })
  expect(await page.evaluate('[typeof require, typeof process, typeof Buffer]')).toEqual(Array(3).fill('undefined'))

  const violations = await page.evaluate(async (url) => {
    const violation = (attempt) =>
      new Promise((done) => {
        document.addEventListener('securitypolicyviolation', (event) => done(event.effectiveDirective), { once: true })
        attempt()
      })
    const add = (tag, fields) => document.body.append(Object.assign(document.createElement(tag), fields))
    return [
      await violation(() => add('script', { textContent: 'document.title = "ran"' })),
      await violation(() => add('img', { src: url })),
      await violation(() => add('iframe', { src: url })),
      await violation(() => fetch(url).catch(String)),
    ]
  }, origin)
  expect(violations).toEqual(['script-src-elem', 'img-src', 'frame-src', 'connect-src'])

  expect(await page.evaluate(() => Notification.requestPermission())).toBe('denied')
  expect(await page.evaluate(async () => (await navigator.permissions.query({ name: 'camera' })).state)).toBe('denied')

  const statusOf = (path) => app.evaluate(async ({ net }, url) => (await net.fetch(url)).status, `sennit://app/${path}`)
  expect(await statusOf('index.html')).toBe(200)
  for (const outside of ['../cli.cjs', '..%2fcli.cjs', '%2e%2e/cli.cjs']) expect(await statusOf(outside)).toBe(404)

  await page.evaluate((url) => {
    open('other-app://start')
    open(`${url}/in-a-window`)
    location.assign(`${url}/in-place`)
  }, origin)
  await expect
    .poll(() => existsSync(opened) && readFileSync(opened, 'utf8').trim().split('\n').toSorted())
    .toEqual([`${origin}/in-a-window`, `${origin}/in-place`])
  expect(await window.evaluate(({ webContents }) => webContents.getURL())).toMatch(/^sennit:\/\/app\//)
  expect(await app.evaluate(({ BrowserWindow }) => BrowserWindow.getAllWindows().length)).toBe(1)

  const answerToAnotherPage = await app.evaluate(
    async ({ BrowserWindow }, preload) => {
      const other = new BrowserWindow({ show: false, webPreferences: { preload } })
      await other.loadURL('data:text/html,')
      return other.webContents.executeJavaScript('sennitDesktop.chooseFolder()')
    },
    join(projectRoot, 'dist/preload/index.cjs'),
  )
  expect(answerToAnotherPage).toBeNull()
})
