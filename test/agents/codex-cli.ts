export const codexCli = {}
