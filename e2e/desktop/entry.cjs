// Playwright reaches Electron's API through this function, which the old runtime that CI may use lacks.
if (!('getBuiltinModule' in process)) process.getBuiltinModule = require
require(process.argv.at(-1))
