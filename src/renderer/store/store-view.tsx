export function StoreView() {
  return null
}
