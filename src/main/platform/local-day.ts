/** YYYY-MM-DD in this machine's time zone, by the calendar, since a day is not always 24 hours. */
export function localDay(at: Date, daysAgo = 0): string {
  return new Date(Date.UTC(at.getFullYear(), at.getMonth(), at.getDate() - daysAgo)).toISOString().slice(0, 10)
}
