export const opencodeCli = {}
