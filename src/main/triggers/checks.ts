import { Cron } from 'croner'
import { explain } from '../../shared/errors'
import { NEWS_STATUSES } from '../../shared/pull-request'
import type { Trigger } from '../../shared/trigger-schema'
import { TEMPLATE_NAMES } from '../../shared/trigger-templates'
import type { ConfigCheck } from '../platform/config'
import { didYouMean } from '../platform/nearest'
import { PLACEHOLDER } from './templates'

type Mistake = [path: string[], message: string]

const NEEDED = { command: 'command', session: 'prompt', message: 'body', scenario: 'scenario' } as const

function* scheduleMistakes({ cron, every, timezone }: NonNullable<Trigger['schedule']>): Generator<Mistake> {
  if (!cron === !every) yield [['schedule'], 'Set either cron or every']
  try {
    new Date().toLocaleString('en', { timeZone: timezone })
  } catch {
    return yield [
      ['schedule', 'timezone'],
      `Unknown time zone. ${didYouMean(timezone ?? '', Intl.supportedValuesOf('timeZone'), 'Write one like Europe/Paris')}`,
    ]
  }
  try {
    if (cron && !new Cron(cron, { timezone }).nextRun()) yield [['schedule', 'cron'], 'This time never comes']
  } catch (error) {
    yield [['schedule', 'cron'], explain(error).replace('CronPattern: ', 'Not a cron pattern: ')]
  }
}

/**
 * Braces have other uses in free text, so there an unknown name is a mistake only if it is close to a known one. Short
 * names in commands and prompts, such as jq's `{title}`, are left alone.
 */
function* templateMistakes(path: string[], text: string | undefined, isStrict: boolean): Generator<Mistake> {
  for (const [whole, name = ''] of text?.matchAll(PLACEHOLDER) ?? []) {
    const near = didYouMean(name, isStrict || name.length > 5 || path.includes('body') ? TEMPLATE_NAMES : [], '')
    if (!TEMPLATE_NAMES.includes(name) && (isStrict || near))
      yield [path, `Unknown template ${whole}. ${near || `Known: ${TEMPLATE_NAMES.join(', ')}`}`]
  }
}

export function* mistakesAmong(
  others: Trigger[],
  { name, watch, schedule, event, action }: Trigger,
): Generator<Mistake> {
  if ([watch, schedule, event].filter(Boolean).length !== 1)
    yield [[], 'A trigger has one source: watch, schedule or event']
  if (watch && !watch.repo && !watch.role) yield [['watch'], 'Set repo or role']
  const statuses = event && NEWS_STATUSES[event.on]
  if (statuses && event.status && !statuses.includes(event.status.toLowerCase()))
    yield [['event', 'status'], `For ${event.on} it is one of: ${statuses.join(', ')}`]
  if (schedule) yield* scheduleMistakes(schedule)
  if (!action[NEEDED[action.type]]) yield [['action'], `A ${action.type} action needs ${NEEDED[action.type]}`]
  const { inbox, topic, store } = action.deliver ?? {}
  if (action.type === 'message' && !inbox && !topic && !store)
    yield [['action'], 'A message action needs an inbox, topic or store to deliver to']
  if (schedule && inbox?.includes('{session_name}'))
    yield [['action', 'deliver', 'inbox'], 'A schedule is bound to no session']
  for (const key of ['command', 'prompt', 'body'] as const) yield* templateMistakes(['action', key], action[key], false)
  for (const [key, text] of Object.entries({ inbox, topic, store }))
    yield* templateMistakes(['action', 'deliver', key], text, true)
  if (others.some((other) => other.name.toLowerCase() === name.toLowerCase()))
    yield [['name'], 'Another trigger has this name']
}

/** Finds the mistakes in triggers that the config's schema cannot express. */
export const checkTriggers: ConfigCheck = ({ trigger: triggers }, context) => {
  for (const [index, trigger] of triggers.entries()) {
    for (const [path, message] of mistakesAmong(triggers.slice(0, index), trigger))
      context.addIssue({ code: 'custom', path: ['trigger', index, ...path], message })
  }
}
