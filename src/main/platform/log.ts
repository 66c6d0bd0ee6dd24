/** For failures with no caller to tell. The engine's standard error is its log file. */
export function logFailure(what: string): (error: unknown) => void {
  return (error) => console.error(`${new Date().toISOString()} ${what}:`, error)
}
