export const answerOperations = {}
