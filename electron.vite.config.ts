import { defineConfig } from 'electron-vite'
import renderer from './src/renderer/vite.config'

/** One CommonJS file with everything in it: a sandboxed preload can load neither ES modules nor other files. */
function bundle(entry: string, outDir: string) {
  const output = { format: 'cjs', entryFileNames: 'index.cjs', codeSplitting: false } as const
  return { build: { outDir, externalizeDeps: false, rolldownOptions: { input: entry, output } } }
}

export default defineConfig({
  main: bundle('src/main/desktop/index.ts', 'dist/desktop'),
  preload: bundle('src/preload/index.ts', 'dist/preload'),
  renderer,
})
