export const landingOperations = {}
