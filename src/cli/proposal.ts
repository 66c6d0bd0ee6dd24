import { shellQuote } from '../main/platform/shell-quote'
import type { Proposal } from '../shared/contract/setup'
import { hasCode } from '../shared/errors'
import { namesInWords } from '../shared/left-out'
import { canAsk, confirm } from './confirm'
import { call } from './connect'
import { tell } from './output'
import { spelledOut } from './printable'

/** Shows the commands that a repository's files suggest, and saves exactly those if the user agrees. */
export async function offerProposal(
  repo: string,
  options: { accept?: boolean; json?: boolean } = {},
): Promise<Proposal | null> {
  const { proposal } = await call('project.settings', { repo })
  if (!proposal || (options.json && !options.accept)) return proposal
  for (const fault of proposal.faults) tell(spelledOut(fault))
  if (proposal.from.length === 0) return proposal
  const lines = Object.entries(proposal.settings).map(
    ([key, value]) =>
      `  ${key.padEnd(10)}${[value]
        .flat()
        .join('\n')
        .replaceAll('\n', `\n${' '.repeat(12)}`)}`,
  )
  tell(`Suggested by ${namesInWords(proposal.from)}:\n\n${spelledOut(lines.join('\n'))}\n`)
  try {
    if (!options.accept && !canAsk()) {
      tell(`\`sennit project propose ${shellQuote(repo)} --accept\` saves them in config.toml.`)
      return proposal
    }
    await confirm('These go into config.toml, and run as you in its worktrees.', { force: options.accept })
    await call('project.configure', { repo, set: proposal.settings })
    tell('Saved in config.toml.')
  } catch (error) {
    if (!hasCode(error, 'cancelled')) throw error
  }
  return proposal
}
