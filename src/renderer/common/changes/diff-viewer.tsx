import { LanguageDescription } from '@codemirror/language'
import { languages } from '@codemirror/language-data'
import { Compartment, type Extension, type Text } from '@codemirror/state'
import { Decoration, EditorView } from '@codemirror/view'
import { useEffect, useEffectEvent, useRef, useState } from 'react'
import type { FileDiff, Hunk } from '../../../shared/contract/changes'
import { attempt } from '../../ui/toasts'
import type { DiffLayout } from './changes-state'
import { linesAt, type Lines, type Side } from './commented-lines'
import { diffEditors, type DiffEditors } from './diff-editors'

interface DiffViewerProps {
  path: string
  file: FileDiff
  layout: DiffLayout
  commented: Lines[]
  onComment: (lines: Lines) => void
  onDiscard?: (hunk: Hunk) => void
}

const marks = new Compartment()
const PLAIN: Extension = []
const COMMENTED = Decoration.line({ class: 'cm-commented' })

/** A comment whose code has since moved or changed marks nothing. */
function marksOf(doc: Text, commented: Lines[]): Extension {
  const starts = commented.flatMap(({ first, last, code }) => {
    if (last > doc.lines || !doc.sliceString(doc.line(first).from, doc.line(last).to).startsWith(code)) return []
    return Array.from({ length: last - first + 1 }, (_, index) => doc.line(first + index).from)
  })
  return EditorView.decorations.of(
    Decoration.set(
      starts.map((start) => COMMENTED.range(start)),
      true,
    ),
  )
}

/** The top line on screen, and how far down it is. The height of all above it is only a guess, and so will not do. */
interface Place {
  line: number
  offset: number
}

function placeIn(view: EditorView, scroller: HTMLElement): Place {
  const { top } = scroller.getBoundingClientRect()
  const { from } = view.lineBlockAtHeight(top - view.documentTop)
  return { line: view.state.doc.lineAt(from).number, offset: (view.coordsAtPos(from)?.top ?? top) - top }
}

function returnTo(view: EditorView, { line, offset }: Place): void {
  const { doc } = view.state
  const { from } = doc.line(Math.min(line, doc.lines))
  view.dispatch({ effects: EditorView.scrollIntoView(from, { y: 'start', yMargin: offset }) })
}

/** Undefined while it loads. A language that cannot be loaded leaves the text plain. */
function useLanguage(path: string): Extension | undefined {
  const description = LanguageDescription.matchFilename(languages, path.slice(path.lastIndexOf('/') + 1))
  const [support, setSupport] = useState<Extension | undefined>(description ? description.support : PLAIN)
  useEffect(
    () => attempt(() => description?.load().finally(() => setSupport(description.support ?? PLAIN))),
    [description],
  )
  return support
}

export function DiffViewer({ path, file, layout, commented, onComment, onDiscard }: DiffViewerProps) {
  const scroller = useRef<HTMLDivElement>(null)
  const place = useRef<Place>(null)
  const editors = useRef<DiffEditors>(null)
  const language = useLanguage(path)
  const { before, after } = file
  const hunks = useEffectEvent(() => file.hunks)
  const comment = useEffectEvent((side: Side, first: number, last: number) =>
    onComment(linesAt(file, side, first, last)),
  )
  const discard = useEffectEvent((hunk: Hunk) => onDiscard?.(hunk))
  const discards = onDiscard !== undefined

  // The diff is drawn again only if its content changes, so an edit of another file keeps the caret and the folds.
  useEffect(() => {
    const parent = scroller.current
    if (!parent || !language) return undefined
    const created = diffEditors({
      parent,
      layout,
      file: { before, after, hunks: hunks() },
      extension: [language, marks.of([])],
      onComment: (...lines) => comment(...lines),
      onDiscard: discards ? (hunk) => discard(hunk) : undefined,
    })
    editors.current = created
    const [, view] = created.views.findLast(([, { state }]) => state.doc.length > 0) ?? []
    if (view && place.current) returnTo(view, place.current)
    return () => {
      place.current = view && parent.scrollTop > 0 ? placeIn(view, parent) : null
      created.destroy()
    }
  }, [before, after, layout, language, discards])

  useEffect(() => {
    for (const [side, view] of editors.current?.views ?? []) {
      const own = commented.filter((lines) => lines.side === side)
      view.dispatch({ effects: marks.reconfigure(marksOf(view.state.doc, own)) })
    }
  })

  return <div ref={scroller} data-diff className="min-h-0 flex-1 overflow-y-auto" />
}
