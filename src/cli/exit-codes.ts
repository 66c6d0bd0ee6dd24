/** 124 is what timeout(1) exits with. */
export const EXIT = { failure: 1, usage: 2, timeout: 124 } as const
