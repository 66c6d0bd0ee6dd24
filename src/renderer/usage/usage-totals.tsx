export function UsageTotals() {
  return null
}
