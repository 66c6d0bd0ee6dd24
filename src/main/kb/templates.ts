const context = (title: string, prompt: string) => `---\ntitle: ${title}\ntype: context\n---\n<!-- ${prompt} -->\n`

/** What a new knowledge base holds, by slug. A comment is a hint to its writer, and is left out of context bundles. */
export const TEMPLATES: Record<string, string> = {
  AGENTS: `---
title: Rules for agents
type: context
---
This project keeps its memory and its work queue in a knowledge base. Use the kb_ tools, or \`sennit kb\`.

- Before you touch code, load the context (kb_context). Search (kb_search) before you assume.
- Work that has no task gets one first (kb_create). Claim a task before you start on it (kb_ready with claim, or kb_assign).
- As you go, log progress and tick criteria (kb_update), so that whoever comes next can carry on.
- Commit your work, and cite its task in the message, like \`[[tasks/name-12]]\`.
- When every criterion holds, set the status to completed. If you cannot go on, set it to blocked and log why.
- Write down what you learn that will outlast the task, in a context document or a decision.
`,
  'context/immutable/project-brief': context(
    'Project brief',
    'What this project is for, who uses it, and what it will never do.',
  ),
  'context/immutable/architecture': context(
    'Architecture',
    'Its parts, how they talk, and the patterns that new code must follow.',
  ),
  'context/extensible/product': context('Product', 'What users need from it now, and the words they use.'),
  'context/extensible/tech': context('Technology', 'The stack, and the commands that build, test and run it.'),
  'context/overridable/active': context('Active work', 'What matters this week. Rewrite it freely.'),
  'context/overridable/progress': context('Progress', 'What works, what does not yet, and known problems.'),
}
