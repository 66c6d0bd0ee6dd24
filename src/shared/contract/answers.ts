export type AnswerChange = { type: 'answers:changed' }

export const answerOperations = {}
