/** For a program that outlives this command. With a session's variables it would act as that session, and end with it. */
export function environmentOutsideSession(): NodeJS.ProcessEnv {
  const isKept = (name: string) => name === 'SENNIT_HOME' || !name.startsWith('SENNIT_')
  return Object.fromEntries(Object.entries(process.env).filter(([name]) => isKept(name)))
}
