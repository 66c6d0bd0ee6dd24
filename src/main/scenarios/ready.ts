import type { ReadyScenario } from '../../shared/contract/scenarios'
import { SennitError } from '../../shared/errors'
import { didYouMean } from '../platform/nearest'
import type { Definition, Member } from './definition'
import { BUILDING } from './patterns/building'
import { REVIEWING } from './patterns/reviewing'

const PATTERNS = [...REVIEWING, ...BUILDING]

function needsOf(members: Member[]): ReadyScenario['needs'] {
  if (members.some(({ mirror }) => mirror === '{session}')) return 'session'
  return members.some(({ mirror, no_repo }) => !mirror && !no_repo) ? 'repo' : null
}

export const readyScenarios = (): ReadyScenario[] =>
  PATTERNS.map(({ members, ...pattern }) => ({
    ...pattern,
    needs: needsOf(members),
    members: members.map(({ name, role }) => ({ name, role })),
  }))

export function readyDefinition(wanted: string): Definition {
  const pattern = PATTERNS.find(({ name }) => name === wanted.toLowerCase())
  if (pattern) return { scenario: { name: pattern.name, repeatable: true }, sessions: pattern.members }
  const names = PATTERNS.map(({ name }) => name)
  throw new SennitError('not-found', `There is no file or ready scenario called "${wanted}".`, {
    hint: didYouMean(wanted, names, `Give a file's path, or one of ${names.join(', ')}.`),
  })
}
