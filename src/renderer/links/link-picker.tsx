export function LinkPicker() {
  return null
}
