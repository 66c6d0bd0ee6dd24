export function CreatePullRequest() {
  return null
}
