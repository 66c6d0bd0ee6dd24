#!/usr/bin/env node
import { existsSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { Script } from 'node:vm'
import { BYTECODE_FILE, SOURCE_FILE } from './bundle-files'

// Compiling the commands is a large part of a short call, so scripts/build.ts saves their bytecode.
const filename = join(__dirname, SOURCE_FILE)
const bytecode = join(__dirname, BYTECODE_FILE)
const cachedData = existsSync(bytecode) ? readFileSync(bytecode) : undefined
const script = new Script(readFileSync(filename, 'utf8'), { filename, cachedData })
Reflect.apply(script.runInThisContext(), undefined, [require, __dirname])
