import { readdirSync } from 'node:fs'
import { availableParallelism, cpus, loadavg } from 'node:os'
import { join } from 'node:path'
import { createSandbox } from '../test/sandbox'
import { formatFigure } from './figure'

/**
 * `npm run bench [-- ROW…]`. A row is a file in bench/rows that exports `measure(sennit)`. It gets a sandbox of its
 * own (test/sandbox.ts) and returns figures (figure.ts), or throws to say what it lacks.
 */
const folder = join(import.meta.dirname, 'rows')
const rows = readdirSync(folder).map((file) => file.replace(/\.ts$/, ''))
const chosen = process.argv.length > 2 ? process.argv.slice(2) : rows
const unknown = chosen.filter((name) => !rows.includes(name))
if (unknown.length > 0) {
  console.error(`There is no benchmark called ${unknown.join(' or ')}. Choose from: ${rows.join(', ')}.`)
  process.exit(2)
}

const machine = `${availableParallelism()} × ${cpus()[0]?.model}, load ${loadavg()[0]?.toFixed(1)}`
console.log(`${machine}, ${process.platform}, Node ${process.version}`)

for (const name of chosen) {
  console.log(`\n${name}`)
  const sennit = createSandbox()
  // The engine is detached, so Ctrl+C alone would leave it running with a hundred sessions.
  const interrupt = () => void sennit.dispose().finally(() => process.exit(130))
  process.on('SIGINT', interrupt)
  try {
    const { measure } = await import(join(folder, `${name}.ts`))
    for (const figure of await measure(sennit)) console.log(`  ${formatFigure(figure)}`)
  } catch (error) {
    console.log(`  not measured: ${error instanceof Error ? error.message : String(error)}`)
    process.exitCode = 1
  } finally {
    await sennit.dispose()
    process.off('SIGINT', interrupt)
  }
}
