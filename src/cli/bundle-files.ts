export const SOURCE_FILE = 'cli-main.js'
/** V8 checks only its own version before it trusts bytecode, and different releases of Node can share that. */
export const BYTECODE_FILE = `cli-main.${process.version}-${process.arch}.bytecode`
