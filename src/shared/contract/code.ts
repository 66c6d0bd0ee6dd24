export const codeOperations = {}
