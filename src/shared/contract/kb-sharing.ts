export const kbSharingOperations = {}
