export const linkOperations = {}
