import { useState, type DragEvent } from 'react'
import { desktop } from './desktop'
import { toast } from './toasts'

const carriesFiles = (event: DragEvent) => event.dataTransfer.types.includes('Files')

/** Spread `target` on the element that takes dropped files and folders. */
export function useFileDrop(onFiles: (files: File[]) => void) {
  const [isOver, setOver] = useState(false)
  const target = {
    onDragOver(event: DragEvent) {
      if (!carriesFiles(event)) return
      event.preventDefault()
      setOver(true)
    },
    onDragLeave: () => setOver(false),
    onDrop(event: DragEvent) {
      if (!carriesFiles(event)) return
      event.preventDefault()
      setOver(false)
      onFiles([...event.dataTransfer.files])
    },
  }
  return { isOver, target }
}

/** A browser knows no file's path, and a pasted image has none. */
export const pathsOf = (files: File[]) => files.map((file) => desktop?.pathOf(file) ?? '').filter(Boolean)

/** Like `useFileDrop`, for what needs the paths. */
export const usePathDrop = (onPaths: (paths: string[]) => void) =>
  useFileDrop((files) => {
    const paths = pathsOf(files)
    if (paths.length > 0) onPaths(paths)
    else toast({ text: 'The path of a dropped file is known only to the desktop app. Type or paste it instead.' })
  })
