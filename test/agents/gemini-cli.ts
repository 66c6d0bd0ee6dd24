export const geminiCli = {}
