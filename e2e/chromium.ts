import which from 'which'

const NAMES = ['chromium', 'chromium-browser', 'google-chrome']

/** The browser on PATH; without one, Playwright falls back to its own download. */
export const browserLaunchOptions = {
  executablePath: NAMES.map((name) => which.sync(name, { nothrow: true })).find((path) => path !== null),
}
