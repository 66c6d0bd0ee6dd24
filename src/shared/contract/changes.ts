export type CheckpointChange = { type: 'changes:changed' }

export const changeOperations = {}
