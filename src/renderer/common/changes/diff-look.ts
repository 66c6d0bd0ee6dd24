import { HighlightStyle, syntaxHighlighting } from '@codemirror/language'
import { EditorView } from '@codemirror/view'
import { tags } from '@lezer/highlight'

const tint = (token: string, percent: number) => `color-mix(in srgb, var(--color-${token}) ${percent}%, transparent)`
/** Syntax colours are moved towards the text's own colour, so that they stay legible on a tinted line. */
const ink = (token: string) => `color-mix(in srgb, var(--color-${token}) 70%, var(--color-ink))`

const theme = EditorView.theme({
  '&.cm-focused': { outline: 'none' },
  '.cm-scroller': {
    fontFamily: 'var(--font-mono)',
    fontSize: '12px',
    lineHeight: '19px',
    fontVariantLigatures: 'none',
  },
  '.cm-content': { caretColor: 'var(--color-ink)', userSelect: 'text' },
  '.cm-gutters': { background: 'var(--color-canvas)', color: 'var(--color-muted)', border: 'none' },
  '.cm-lineNumbers .cm-gutterElement': { minWidth: '44px', paddingRight: '8px', cursor: 'pointer' },
  '.cm-lineNumbers .cm-gutterElement:hover': { background: 'var(--color-accent)', color: 'var(--color-on-accent)' },
  '&.cm-merge-a .cm-changedLine, .cm-deletedChunk': { background: tint('danger', 10) },
  '&.cm-merge-b .cm-changedLine': { background: tint('done', 10) },
  '&.cm-merge-a.cm-editor .cm-changedText, &.cm-editor .cm-deletedChunk .cm-deletedText': {
    background: tint('danger', 14),
  },
  '&.cm-merge-b.cm-editor .cm-changedText': { background: tint('done', 14) },
  '.cm-discardGutter': { width: '18px' },
  '.cm-discardGutter span': { display: 'block', textAlign: 'center', cursor: 'pointer' },
  '.cm-discardGutter span:hover': { color: 'var(--color-danger)' },
  '.cm-changeGutter': { width: '12px', padding: 0 },
  '&.cm-editor .cm-changeGutter .cm-gutterElement': { background: 'none' },
  '&.cm-merge-a .cm-changedLineGutter::before, .cm-deletedLineGutter::before': { content: '"−"', color: ink('danger') },
  '&.cm-merge-b .cm-changedLineGutter::before': { content: '"+"', color: ink('done') },
  // The padding gives a fold the 27 pixels assumed for one that is not drawn yet, which keeps the two sides level.
  '&.cm-editor .cm-collapsedLines': {
    padding: '4px 6px',
    background: 'var(--color-panel)',
    color: 'var(--color-muted)',
  },
  '&.cm-editor .cm-collapsedLines::before, &.cm-editor .cm-collapsedLines::after': { content: 'none' },
  '.cm-commented': { boxShadow: 'inset 3px 0 var(--color-accent)' },
})

const syntax = HighlightStyle.define([
  { tag: [tags.keyword, tags.tagName, tags.heading], color: ink('accent') },
  { tag: [tags.string, tags.regexp], color: ink('done') },
  { tag: [tags.number, tags.bool, tags.null, tags.atom], color: ink('danger') },
  { tag: [tags.typeName, tags.className, tags.attributeName, tags.function(tags.variableName)], color: ink('running') },
  { tag: [tags.comment, tags.meta], color: ink('muted'), fontStyle: 'italic' },
])

export const diffLook = [theme, syntaxHighlighting(syntax)]
