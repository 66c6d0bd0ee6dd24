export function UnreadCount() {
  return null
}
