import { existsSync } from 'node:fs'
import { mkdir, rename, rm, writeFile } from 'node:fs/promises'
import { dirname, join } from 'node:path'
import type { Project } from '../../shared/project'
import type { Caller, Handlers } from '../platform/handlers'
import { keyedQueue } from '../platform/keyed-queue'
import type { Platform } from '../platform/platform'
import { setTomlValue } from '../platform/toml-edit'
import type { Sessions } from '../sessions/sessions'
import { freshName } from '../worktrees/fresh-name'
import type { Projects } from '../worktrees/projects'
import { SAMPLE_FILES } from './sample-files'
import { SCRIPTS } from './scripts'

const AGENT = 'scripted-demo'
/** A newcomer may have no git identity yet. */
const AUTHOR = ['-c', 'user.name=Sennit demo', '-c', 'user.email=demo@sennit.invalid']

/** Does only what any user could do by hand: it makes a repository, defines an agent and starts sessions. */
export function demoHandlers(services: Platform & { projects: Projects; sessions: Sessions }) {
  const { paths, git, config, projects, sessions } = services
  const oneAtATime = keyedQueue()

  function defineAgent(): void {
    if (AGENT in config.current().agents) return
    config.edit((text) => {
      const withCommand = setTomlValue(text, ['agents', AGENT, 'command'], 'sennit')
      return setTomlValue(withCommand, ['agents', AGENT, 'args'], ['demo-agent', '--'])
    })
  }

  /** Made beside its place and then moved there, so that a failure leaves no half-made repository in the way. */
  async function makeSample(path: string): Promise<void> {
    const draft = `${path}.draft`
    await rm(draft, { recursive: true, force: true })
    for (const [file, text] of Object.entries(SAMPLE_FILES)) {
      await mkdir(dirname(join(draft, file)), { recursive: true })
      await writeFile(join(draft, file), text)
    }
    await git(draft, ['init', '--quiet', '--initial-branch=main'])
    await git(draft, ['add', '--all', '--force'])
    await git(draft, [...AUTHOR, 'commit', '--quiet', '--no-gpg-sign', '--message', 'Add a shopping cart'])
    await rename(draft, path)
  }

  async function start(caller: Caller): Promise<Project> {
    defineAgent()
    const path = join(paths.home, 'demo', 'sennit-demo')
    if (!existsSync(path)) await makeSample(path)
    const project = projects.add(await projects.locate(path))
    const earlier = sessions.store.all().filter(({ projectId, agent }) => projectId === project.id && agent === AGENT)
    for (const { session, prompt } of SCRIPTS) {
      const existing = earlier.find((other) => other.prompt === prompt)
      if (!existing) {
        const name = freshName(session, (option) => sessions.store.find(option) !== undefined)
        await sessions.create({ name, repo: project.path, agent: AGENT, prompt }, caller)
      } else if (existing.stopReason === 'interrupted') await sessions.launcher.start(existing.id)
    }
    return project
  }

  return { 'demo.start': (_, { caller }) => oneAtATime('demo', () => start(caller)) } satisfies Partial<Handlers>
}
