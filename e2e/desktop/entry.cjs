// Playwright reaches Electron's API through this function, which the old runtime that CI may use lacks.
process.getBuiltinModule ??= (name) => require(name)
require(process.argv.at(-1))
