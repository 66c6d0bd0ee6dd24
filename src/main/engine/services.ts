import { createAgents } from '../agents/catalog'
import type { Platform } from '../platform/platform'
import { createSessions } from '../sessions/sessions'
import { connectTerminals } from '../terminals/client'
import { createProjects } from '../worktrees/projects'
import { createWorktrees } from '../worktrees/worktrees'

export type Services = Awaited<ReturnType<typeof createServices>>

/** The one place where features are given what they need. `origin` is that of the engine's HTTP server. */
export async function createServices(platform: Platform, origin: string) {
  const terminals = await connectTerminals(platform.paths, platform.installation)
  const projects = createProjects(platform)
  const worktrees = createWorktrees(platform, projects)
  const base = { ...platform, origin, terminals, projects, worktrees, agents: createAgents(platform) }
  const sessions = await createSessions(base)
  return { ...base, sessions }
}
