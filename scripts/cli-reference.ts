import { writeFileSync } from 'node:fs'
import { buildProgram } from '../src/cli/program'
import { referencePage } from '../src/cli/reference'

writeFileSync('docs/cli-reference.md', referencePage(await buildProgram()))
