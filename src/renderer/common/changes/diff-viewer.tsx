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
  const scrolledTo = useRef(0)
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
    const top = scrolledTo.current
    // The scroll position can be restored only once the editor has measured its height.
    created.views[0]?.[1].requestMeasure({ read: () => null, write: () => top > 0 && parent.scrollTo({ top }) })
    return () => {
      scrolledTo.current = parent.scrollTop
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
