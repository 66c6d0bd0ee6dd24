export function AnswerDialog() {
  return null
}
