import { extname } from 'node:path'
import type { Language } from '../language'
import { go } from './go'
import { java } from './java'
import { python } from './python'
import { rust } from './rust'
import { script } from './script'

const GRAMMARS: [grammar: string, language: Language, endings: string[]][] = [
  ['typescript', script, ['.ts', '.mts', '.cts']],
  ['tsx', script, ['.tsx']],
  ['javascript', script, ['.js', '.jsx', '.mjs', '.cjs']],
  ['python', python, ['.py']],
  ['go', go, ['.go']],
  ['rust', rust, ['.rs']],
  ['java', java, ['.java']],
]
const BY_ENDING = new Map(
  GRAMMARS.flatMap(([grammar, language, endings]) => endings.map((ending) => [ending, { grammar, language }] as const)),
)

export const dialectOf = (path: string) => BY_ENDING.get(extname(path).toLowerCase())
