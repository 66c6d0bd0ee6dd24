export function LandDialog() {
  return null
}
