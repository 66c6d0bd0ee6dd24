import { join } from 'node:path'

/** The path of an image in resources/, from dist/desktop. */
export function image(name: string): string {
  return join(__dirname, '../../resources', `${name}.png`)
}
