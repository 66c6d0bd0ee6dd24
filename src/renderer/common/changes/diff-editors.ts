import { Change, diff, getChunks, getOriginalDoc, MergeView, unifiedMergeView } from '@codemirror/merge'
import { EditorState, Text, type Extension } from '@codemirror/state'
import {
  EditorView,
  gutter,
  GutterMarker,
  highlightSpecialChars,
  keymap,
  lineNumbers,
  type BlockInfo,
} from '@codemirror/view'
import type { FileDiff, Hunk } from '../../../shared/contract/changes'
import type { DiffLayout } from './changes-state'
import { linesIn, type Side } from './commented-lines'
import { diffLook } from './diff-look'

/** Finding the changed words is quadratic, so a larger hunk, and what is left after this long, is marked whole. */
const MOST_REFINED_CHARACTERS = 4000
const REFINE_FOR_MS = 25
/** The height of wrapped lines that are not drawn yet is a guess, and over a long file the two sides drift apart. */
const MOST_WRAPPED_LINES = 1000

/** git has found the lines already, which is what keeps a long file with scattered edits quick and exact. */
function changesOf(before: Text, after: Text, hunks: Hunk[]): Change[] {
  const offsets = (doc: Text, lines: number[]) =>
    lines.map((line) => (line < doc.lines ? doc.line(line + 1).from : doc.length))
  const deadline = performance.now() + REFINE_FOR_MS
  return hunks.flatMap((hunk) => {
    const [fromA = 0, toA = 0] = offsets(before, hunk.before)
    const [fromB = 0, toB = 0] = offsets(after, hunk.after)
    if (toA - fromA + toB - fromB > MOST_REFINED_CHARACTERS || performance.now() > deadline)
      return new Change(fromA, toA, fromB, toB)
    return diff(before.sliceString(fromA, toA), after.sliceString(fromB, toB), { scanLimit: 500 }).map(
      (change) => new Change(fromA + change.fromA, fromA + change.toA, fromB + change.fromB, fromB + change.toB),
    )
  })
}

type OnComment = (side: Side, first: number, last: number) => void

/** The number of the removed line at this height of a unified diff, which draws such lines in a block of their own. */
function removedLineAt(view: EditorView, y: number): number | undefined {
  for (const block of view.contentDOM.querySelectorAll('.cm-deletedChunk')) {
    const index = [...block.querySelectorAll('.cm-deletedLine')].findIndex((line) => {
      const { top, bottom } = line.getBoundingClientRect()
      return y >= top && y < bottom
    })
    const chunk = index >= 0 && getChunks(view.state)?.chunks.find(({ fromB }) => fromB === view.posAtDOM(block))
    if (chunk) return getOriginalDoc(view.state).lineAt(chunk.fromA).number + index
  }
  return undefined
}

function commenting(side: Side, onComment: OnComment): Extension {
  /** Starts a comment on the selected lines if `position` is among them, and otherwise on the line that holds it. */
  function commentAt({ state: { doc, selection } }: EditorView, position: number): boolean {
    const selected = [
      doc.lineAt(selection.main.from),
      doc.lineAt(Math.max(selection.main.from, selection.main.to - 1)),
    ] as const
    const isAmong = position >= selected[0].from && position <= selected[1].to
    const [first, last] = isAmong ? selected : [doc.lineAt(position), doc.lineAt(position)]
    onComment(side, first.number, last.number)
    return true
  }
  function onClick(view: EditorView, line: BlockInfo, event: Event): boolean {
    const removed = event instanceof MouseEvent && removedLineAt(view, event.clientY)
    return removed ? (onComment('before', removed, removed), true) : commentAt(view, line.from)
  }
  return [
    lineNumbers({ domEventHandlers: { click: onClick } }),
    keymap.of([{ key: 'Enter', run: (view) => commentAt(view, view.state.selection.main.from) }]),
  ]
}

const DISCARD_MARK = new (class extends GutterMarker {
  override toDOM = () => Object.assign(document.createElement('span'), { textContent: '↶', title: 'Discard this hunk' })
})()

/** Marks the first line of each hunk, or the line after one that only removes. */
function discarding(doc: Text, hunks: Hunk[], onDiscard: (hunk: Hunk) => void): Extension {
  const firstLineOf = ({ after }: Hunk) => Math.min(after[0] + 1, doc.lines)
  const starting = new Map(hunks.map((hunk) => [firstLineOf(hunk), hunk]))
  const hunkAt = ({ from }: BlockInfo) => starting.get(doc.lineAt(from).number)
  const discard = (hunk: Hunk | undefined) => (hunk && onDiscard(hunk), hunk !== undefined)
  function discardAtCaret({ state }: EditorView): boolean {
    const { number } = doc.lineAt(state.selection.main.head)
    return discard(starting.get(number) ?? hunks.find(({ after }) => after[0] < number && number <= after[1]))
  }
  return [
    gutter({
      class: 'cm-discardGutter',
      lineMarker: (_view, line) => (hunkAt(line) ? DISCARD_MARK : null),
      domEventHandlers: {
        click: (_view, line, { target }) => target instanceof HTMLSpanElement && discard(hunkAt(line)),
      },
    }),
    keymap.of([{ key: 'Mod-Backspace', run: discardAtCaret }]),
  ]
}

interface Options {
  parent: HTMLElement
  layout: DiffLayout
  file: Pick<FileDiff, Side | 'hunks'>
  extension: Extension
  onComment: OnComment
  onDiscard?: (hunk: Hunk) => void
}

export interface DiffEditors {
  views: [Side, EditorView][]
  destroy(): void
}

export function diffEditors({ parent, layout, file, extension, onComment, onDiscard }: Options): DiffEditors {
  const docs = { before: Text.of(linesIn(file.before)), after: Text.of(linesIn(file.after)) }
  const changes = changesOf(docs.before, docs.after, file.hunks)
  const shared = {
    collapseUnchanged: { margin: 3, minSize: 6 },
    diffConfig: { override: () => changes },
    highlightChanges: file.before !== '' && file.after !== '',
  }
  const wraps = layout === 'unified' || Math.max(docs.before.lines, docs.after.lines) <= MOST_WRAPPED_LINES
  const editor = (side: Side, ...more: Extension[]) => ({
    doc: docs[side],
    extensions: [
      commenting(side, onComment),
      side === 'after' && onDiscard ? discarding(docs.after, file.hunks, onDiscard) : [],
      highlightSpecialChars(),
      diffLook,
      EditorState.readOnly.of(true),
      wraps ? EditorView.lineWrapping : [],
      EditorView.contentAttributes.of({ 'aria-label': `The file ${side} the change`, tabindex: '0' }),
      extension,
      more,
    ],
  })
  // The split view draws a long deleted file only as far as it is scrolled, and its lines can take comments.
  if (layout === 'split' || file.after === '') {
    const merge = new MergeView({ parent, a: editor('before'), b: editor('after'), ...shared })
    return {
      views: [
        ['before', merge.a],
        ['after', merge.b],
      ],
      destroy: () => merge.destroy(),
    }
  }
  const unified = unifiedMergeView({ original: docs.before, mergeControls: false, ...shared })
  const view = new EditorView({ parent, ...editor('after', unified) })
  return { views: [['after', view]], destroy: () => view.destroy() }
}
