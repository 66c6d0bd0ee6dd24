import type { ValidInput } from '../../shared/contract'
import { prompt } from '../../shared/contract/fields'
import { SennitError } from '../../shared/errors'
import { nameProblem } from '../../shared/session'
import { newId } from '../platform/ids'
import { memberCalled, type Definition, type Member } from './definition'

type Given = Omit<ValidInput<'scenario.start'>, 'source'>

export const memberName = ({ scenario }: Definition, scenarioName: string, name: string) =>
  scenario.repeatable ? `${scenarioName}-${name}` : name

function missing(what: string, option: string, windowHint: string, name: string): never {
  throw new SennitError('invalid-input', `${name} needs ${what}.`, {
    hint: `Give it with ${option}.`,
    windowHint,
  })
}

/** Gives a definition's members their final names and tasks, and the ids that their sessions will have. */
export function membersOf(definition: Definition, scenarioName: string, given: Given): (Member & { id: string })[] {
  const { scenario, sessions } = definition
  const goal = given.goal?.trim() || scenario.goal
  const values: Record<string, () => string> = {
    scenario: () => scenarioName,
    goal: () => goal ?? missing('a goal', '--goal', 'Give it under Goal.', scenario.name),
    session: () =>
      given.session ?? missing('a session to look at', '--session', 'Name that session in the file.', scenario.name),
  }
  // The text is filled in one pass, so a placeholder inside a goal stays as written, as do any other braces.
  const fill = (text?: string) =>
    text?.replaceAll(/\{(scenario|goal|session)\}/g, (_, key: string) => values[key]?.() ?? '')

  return sessions.map((member) => {
    const name = memberName(definition, scenarioName, member.name)
    const task = fill(member.task)
    const problem = nameProblem(name) ?? prompt.optional().safeParse(task).error?.issues[0]?.message
    if (problem) throw new SennitError('invalid-input', `${name} cannot be started, for its name or task: ${problem}`)
    const sibling = memberCalled(sessions, member.mirror)
    const needsRepo = !member.mirror && !member.no_repo
    return {
      ...member,
      id: newId(),
      name,
      task,
      mirror: sibling ? memberName(definition, scenarioName, sibling.name) : fill(member.mirror),
      repo: needsRepo ? (member.repo ?? given.repo) : undefined,
      agent: member.agent ?? given.agent,
      permissions: member.permissions ?? given.permissions,
    }
  })
}
