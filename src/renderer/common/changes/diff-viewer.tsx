import { LanguageDescription } from '@codemirror/language'
import { languages } from '@codemirror/language-data'
import { Compartment, type Extension, type Text } from '@codemirror/state'
import { Decoration, EditorView } from '@codemirror/view'
import { useEffect, useEffectEvent, useMemo, useRef, useState, type RefObject } from 'react'
import type { FileDiff, Hunk } from '../../../shared/contract/changes'
import { attempt } from '../../ui/toasts'
import type { DiffLayout } from './changes-state'
import { linesAt, type Lines, type Side } from './commented-lines'
import { diffEditors, type DiffEditors } from './diff-editors'
import { LINE_PX } from './diff-look'
import { partsOf, sizeOf, type DiffPart } from './diff-parts'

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
function marksOf(doc: Text, offset: number, commented: Lines[]): Extension {
  const starts = commented.flatMap(({ code, ...lines }) => {
    const [first, last] = [lines.first - offset, lines.last - offset]
    if (first < 1 || last > doc.lines || !doc.sliceString(doc.line(first).from, doc.line(last).to).startsWith(code))
      return []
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

/** True from when an element first comes within a screen or so of being seen. */
function useHasComeNear(element: RefObject<HTMLElement | null>, isAtFirst: boolean): boolean {
  const [hasComeNear, setHasComeNear] = useState(isAtFirst)
  useEffect(() => {
    if (hasComeNear || !element.current) return undefined
    const options = { root: element.current.parentElement, rootMargin: '100% 0px' }
    const observer = new IntersectionObserver(
      (entries) => entries.some((each) => each.isIntersecting) && setHasComeNear(true),
      options,
    )
    observer.observe(element.current)
    return () => observer.disconnect()
  }, [element, hasComeNear])
  return hasComeNear
}

type PartProps = Omit<DiffViewerProps, 'path'> & { part: DiffPart; isFirst: boolean; language: Extension }

function Part({ part, isFirst, language, file, layout, commented, onComment, onDiscard }: PartProps) {
  const holder = useRef<HTMLDivElement>(null)
  const sheet = useRef<HTMLDivElement>(null)
  const editors = useRef<DiffEditors>(null)
  const isDrawn = useHasComeNear(holder, isFirst)
  const comment = useEffectEvent((side: Side, first: number, last: number) =>
    onComment(linesAt(file, side, first, last)),
  )
  const discard = useEffectEvent((hunk: Hunk) => onDiscard?.(hunk))
  const discards = onDiscard !== undefined
  const kind = file.before === '' ? 'added' : file.after === '' ? 'deleted' : 'modified'

  useEffect(() => {
    const [place, parent] = [holder.current, sheet.current]
    if (!place || !parent) return undefined
    if (!isDrawn) {
      place.style.minHeight = `${LINE_PX * part.hunks.reduce((sum, hunk) => sum + sizeOf(hunk), 0)}px`
      return undefined
    }
    // The place keeps its height until the editor has measured its own, so that the view does not scroll away.
    const release = EditorView.updateListener.of(({ geometryChanged, view }) => {
      if (geometryChanged && view.inView) place.style.minHeight = ''
    })
    const created = diffEditors({
      parent,
      layout,
      part,
      kind,
      extension: [language, marks.of([]), release],
      onComment: (...lines) => comment(...lines),
      onDiscard: discards ? (hunk) => discard(hunk) : undefined,
    })
    editors.current = created
    return () => {
      place.style.minHeight = `${place.offsetHeight}px`
      created.destroy()
    }
  }, [isDrawn, part, kind, layout, language, discards])

  useEffect(() => {
    for (const [side, view] of editors.current?.views ?? []) {
      const own = commented.filter((lines) => lines.side === side)
      view.dispatch({ effects: marks.reconfigure(marksOf(view.state.doc, part.offset[side], own)) })
    }
  })

  // An editor measures itself only while in view, and until then it is shorter than its place.
  return (
    <div ref={holder}>
      <div ref={sheet} className="sticky top-0" />
    </div>
  )
}

/** A long diff is drawn in parts, each as it is scrolled to. */
export function DiffViewer({ path, ...props }: DiffViewerProps) {
  const language = useLanguage(path)
  const { before, after, hunks } = props.file
  // An answer keeps what has not changed in it, so an edit of another file keeps the caret and the folds.
  const parts = useMemo(() => partsOf({ before, after, hunks }), [before, after, hunks])
  return (
    <div data-diff className="min-h-0 flex-1 overflow-y-auto">
      {language &&
        parts.map((part, index) => (
          <Part key={index} part={part} isFirst={index === 0} language={language} {...props} />
        ))}
    </div>
  )
}
