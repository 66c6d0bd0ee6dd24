export type UsageChange = { type: 'usage:changed' }

export const usageOperations = {}
