import type { View } from './view'

/** Arguments for macOS's `sandbox-exec`. A later rule outranks an earlier one. Paths go as parameters, never as code. */
export function seatbeltArguments(view: View, userSockets: string[]): string[] {
  const values: string[] = []
  const parameter = (path: string) => `(param "P${values.push(path) - 1}")`
  const under = (paths: string[]) => paths.map((path) => `(subpath ${parameter(path)})`).join(' ')
  const profile = [
    '(version 1) (allow default) (deny file-write*)',
    `(deny file-read-data ${under(view.hidden)})`,
    `(allow file-read-data ${under([...view.shown, ...view.writable, ...view.mirrored])})`,
    `(allow file-write* (subpath "/dev") ${under(view.writable)})`,
    `(deny file-write* ${under(view.mirrored)})`,
    ...userSockets.map((path) => `(deny network-outbound (remote unix-socket (path-literal ${parameter(path)})))`),
  ]
  return [...values.flatMap((value, index) => ['-D', `P${index}=${value}`]), '-p', profile.join('\n')]
}
