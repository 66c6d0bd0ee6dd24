export function PullRequestsScreen() {
  return null
}
