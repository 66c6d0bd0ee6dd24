export type PullRequestChange = { type: 'pull-requests:changed' }

export const pullRequestOperations = {}
