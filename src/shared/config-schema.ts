import { z } from 'zod'
import { uiFields } from './contract/engine'
import { argument, path, table, word } from './contract/fields'
import { PERMISSIONS } from './session'
import { triggerSchema } from './trigger-schema'

/** It reaches a program as one argument or variable, and Linux refuses one over 128 KiB. */
const passed = argument(100_000)
const args = z.array(passed).max(1000)

const agent = z.object({
  /** A built-in agent whose status, hooks and resume this one shares. */
  extends: word.trim().toLowerCase().optional(),
  command: path.optional(),
  args: args.default([]),
  resume_args: args.optional(),
  fork_args: args.optional(),
  mcp_args: args.optional(),
  model_args: args.optional(),
  effort_args: args.optional(),
  permission_args: z.object({ plan: args.optional(), ask: args, edits: args, auto: args, bypass: args }).optional(),
  /** Parts of the command lines of processes that do not keep it awake. */
  own_processes: z.array(argument(4096).trim().min(1)).max(1000).optional(),
  /** Other kinds of agent may start it, although Sennit cannot tell what it does without asking. */
  delegable: z.boolean().default(false),
  /** The agent that takes over at a usage limit. Without one, sessions wait for the reset. */
  fallback: word.optional(),
  env: table(passed, 1000).default({}),
})

/** A repository's own sennit.toml. */
export const projectFileSchema = z.object({
  copy: args.optional(),
  prepare: passed.optional(),
  setup: passed.optional(),
  run: passed.optional(),
  check: passed.optional(),
  teardown: passed.optional(),
})

const repoPath = path.regex(/^(~$|~?\/)/, 'A path starts with / or ~/')

/** The keys of a `[[repos]]` table that the window edits. */
export const projectSettingsSchema = projectFileSchema.extend({
  check_after_turn: z.boolean().optional(),
  check_retries: z.int().min(0).max(20).optional(),
  /** What the main button of a finished session does. */
  finish: z.enum(['land', 'push', 'pr']).optional(),
  branch_prefix: argument(100)
    .regex(/^(\w+([.@+-]\w+)*[/_-])*\w*$/, 'Use letters, digits, "-", "_" and "/", as in "agents/".')
    .optional(),
})

const repo = projectSettingsSchema.extend({
  path: repoPath,
  includes: z.array(repoPath).max(50).default([]),
  permissions: z.enum(PERMISSIONS).optional(),
  fetch: z.boolean().default(true),
})

const orchestrator = z.object({
  enabled: z.boolean().default(false),
  agent: word.optional(),
  model: word.optional(),
  permissions: z.enum(PERMISSIONS).optional(),
})

/** What agents can set off without a person. Each default is well above real use. */
const limits = z.object({
  depth: z.int().min(1).max(100).default(6),
  live_sessions: z.int().min(1).max(10_000).default(150),
  concurrent_actions: z.int().min(1).max(1000).default(4),
  /** Node fires a timer of more than 24 days at once. */
  sleep_after_minutes: z.number().min(0).max(30_000).default(60),
  wakes_per_minute: z.int().min(1).max(1_000_000).default(30),
})

const ui = z.object({
  theme: uiFields.theme.default('system'),
  font_family: uiFields.fontFamily.default(''),
  font_size: uiFields.fontSize.default(13),
  notifications: uiFields.notifications.default(true),
  global_shortcut: uiFields.globalShortcut.default(false),
  keep_awake: z.boolean().default(true),
  editor: uiFields.editor.default(''),
})

/** config.toml, with keys as they are written there. */
export const configSchema = z.object({
  default_agent: word.default('claude'),
  agents: table(agent, 200).default({}),
  repos: z.array(repo).max(1000).default([]),
  orchestrator: orchestrator.prefault({}),
  limits: limits.prefault({}),
  trigger: z.array(triggerSchema).max(1000).default([]),
  ui: ui.prefault({}),
})

export type ConfigValues = z.output<typeof configSchema>
export type AgentConfig = z.output<typeof agent>
export type ProjectSettings = z.output<typeof projectSettingsSchema>
export type RepoConfig = z.output<typeof repo>
