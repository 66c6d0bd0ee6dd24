import type { KbDocument } from '../../shared/kb'
import type { Project } from '../../shared/project'
import { MarkdownEditor } from '../editor/markdown-editor'
import { useDraft } from '../editor/use-draft'
import { call } from '../engine/connection'
import { Loading } from '../ui/layout'
import { Problem } from '../ui/text'
import { changesKbOf } from './use-kb'

const bodyOf = ({ body, version }: KbDocument) => ({ text: body, version })

export function DocumentBody({ project, slug }: { project: Project; slug: string }) {
  const repo = project.path
  const { base, text, status, problem, edit } = useDraft(
    {
      key: `kb/${project.id}/${slug}`,
      load: async () => bodyOf(await call('kb.show', { repo, slug, commits: false })),
      save: async (body, version) => bodyOf(await call('kb.update', { repo, slug, body, version })),
    },
    changesKbOf(project.id),
  )
  return (
    <>
      {base && (
        <MarkdownEditor
          label="Document"
          text={text}
          hint="Markdown, with [[links]] to other documents."
          onChange={edit}
        />
      )}
      {!base && !problem && <Loading>Loading the document</Loading>}
      <Problem className="px-3.5 py-2 text-xs">{problem}</Problem>
      <output className="flex h-9 shrink-0 items-center border-t px-3.5 text-xs text-muted">{base && status}</output>
    </>
  )
}
