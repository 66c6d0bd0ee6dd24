import type { AgentConfig } from '../../shared/config-schema'
import type { Agent, Launch } from './agent'

/** Holds the place of a session's own arguments, in which nothing is a placeholder. No real argument holds a NUL. */
const EXTRA_ARGS = '\0'

/** Each placeholder is filled once, so a prompt that mentions another stays as written. */
function fill(args: string[], values: Record<string, string | null>): string[] {
  const unset = Object.keys(values).filter((key) => values[key] === null)
  return args
    .filter((arg) => !unset.some((key) => arg === `{${key}}`))
    .map((arg) =>
      arg.replaceAll(/\{(\w+)\}/g, (whole, key: string) => (Object.hasOwn(values, key) ? (values[key] ?? '') : whole)),
    )
}

async function argumentsOf(config: AgentConfig, launch: Launch): Promise<string[]> {
  const { prompt, model, effort, permissions, conversation, mcpUrl } = launch
  const own = { new: config.args, resume: config.resume_args, fork: config.fork_args }[conversation.kind] ?? config.args
  const chosen = [
    config.mcp_args,
    model && config.model_args,
    effort && config.effort_args,
    permissions && config.permission_args?.[permissions],
  ]
  const template = own.toSpliced(
    own.includes('--') ? own.indexOf('--') : own.length,
    0,
    ...chosen.flatMap((args) => args || []),
    EXTRA_ARGS,
  )
  if (!template.some((arg) => arg.includes('{prompt}'))) template.push('{prompt}')
  const source = conversation.kind === 'fork' ? conversation.from.id : null
  // A prompt such as a pasted list must not be read as an option.
  const isOptionLike = prompt?.startsWith('-') && template.includes('{prompt}') && !template.includes('--')
  const filled = fill(template, {
    prompt: isOptionLike ? ` ${prompt}` : prompt,
    model,
    effort,
    mcp_url: mcpUrl,
    briefing: template.some((arg) => arg.includes('{briefing}')) ? await launch.briefing() : null,
    conversation_id: conversation.id,
    source_conversation_id: source,
  })
  return filled.flatMap((arg) => (arg === EXTRA_ARGS ? launch.extraArgs : arg))
}

/** Any program, described by an `[agents.NAME]` table. */
export function plainAgent(name: string, config: AgentConfig): Agent {
  return {
    label: name,
    command: config.command ?? name,
    installHint: `Install it, or correct \`command\` under [agents.${name}] in config.toml.`,
    takesModel: config.model_args !== undefined,
    takesPermissions: config.permission_args !== undefined,
    cannotPlan: config.permission_args?.plan === undefined,
    efforts: config.effort_args && [],
    canFork: config.fork_args !== undefined,
    // A flag such as --continue could wake it in the conversation of another session in the same folder.
    canSleep: config.resume_args?.some((arg) => arg.includes('{conversation_id}')),
    mayKeepCommandsAttached: true,
    ownProcesses: config.own_processes,
    launch: async (launch) => ({ args: await argumentsOf(config, launch), env: config.env }),
  }
}

/** A built-in agent with the user's own command, leading arguments or variables. */
export function adjustedAgent(agent: Agent, config: AgentConfig): Agent {
  const { packConversation, unpackConversation, isSignedIn } = agent
  const adjusted = <Place extends { env: Record<string, string> }>(place: Place) => ({
    ...place,
    leadingArgs: config.args,
    env: { ...place.env, ...config.env },
  })
  return {
    ...agent,
    command: config.command ?? agent.command,
    ownProcesses: config.own_processes,
    savedConversations: async (places) => (await agent.savedConversations?.(adjusted(places))) ?? [],
    packConversation: packConversation && ((conversation, place) => packConversation(conversation, adjusted(place))),
    unpackConversation:
      unpackConversation && ((conversation, place) => unpackConversation(conversation, adjusted(place))),
    // Behind a wrapper, its subcommands may mean something else.
    isSignedIn: isSignedIn && config.args.length === 0 ? (program) => isSignedIn(adjusted(program)) : undefined,
    async launch(launch) {
      const plan = await agent.launch(adjusted(launch))
      return { ...plan, args: [...config.args, ...plan.args], env: { ...config.env, ...plan.env } }
    },
  }
}
