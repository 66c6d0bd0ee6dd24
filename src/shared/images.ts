/** The type of a file that browsers show as a picture, by its name. An SVG file is text, and is shown as that. */
export function imageTypeOf(path: string): string | undefined {
  const ending = /\.(png|jpe?g|gif|webp|avif|bmp|ico)$/i.exec(path)?.[1]?.toLowerCase()
  return ending && `image/${{ jpg: 'jpeg', ico: 'x-icon' }[ending] ?? ending}`
}
