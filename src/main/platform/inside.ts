/** Whether a path is a folder or lies under it. Both are absolute and normalised. */
export const isInside = (path: string, folder: string) => `${path}/`.startsWith(`${folder}/`)
