import { existsSync, lstatSync, readlinkSync } from 'node:fs'
import { cp, mkdir, rm, symlink } from 'node:fs/promises'
import { dirname, join } from 'node:path'
import type { Luggage } from '../../../shared/contract/peers'
import { SennitError } from '../../../shared/errors'
import { isUnderWay } from '../../../shared/session'
import { PACKED_CONVERSATION } from '../../agents/carrying'
import { archive, extract } from '../../platform/archives'
import { onDisk } from '../../platform/file-names'
import { gitWith, type Git } from '../../platform/git'
import { newId } from '../../platform/ids'
import { isInside, realPathOf } from '../../platform/inside'
import { privateFolder } from '../../platform/paths'
import { forkStartOf, markAsInSource } from '../../worktrees/carry'
import { findOnDisk, listFiles } from '../../worktrees/checkout-files'
import { withUsersFilters } from '../../worktrees/filters'
import { copyRules, selectedIgnored } from '../../worktrees/setup/copy-ignored'
import { NOTICE_EVERY_EDIT } from '../../worktrees/uncommitted'
import { attachmentsFolder } from '../attachments'
import type { Launcher } from '../launch/launcher'
import type { Documents } from '../notes/documents'
import { publicPart, startFolderOf, type SessionRecord } from '../record'
import { handoverFrom } from '../switch-agent'
import type { Uses } from '../uses'

/** The names in a session's belongings. */
const [STAGED, ATTACHMENTS, CONVERSATION] = ['staged.patch', 'attachments', PACKED_CONVERSATION]
const MOVED = 'You have been moved to another machine, with your files.'

export type LuggageNeeds = Uses<
  'git' | 'paths' | 'environment' | 'transfers' | 'store' | 'agents' | 'setup' | 'participants'
> & { documents: Documents }

/** What a fresh checkout of HEAD lacks: edits, untracked files, and the ignored files that set-up would copy. */
async function packFiles({ git, setup }: LuggageNeeds, { repo, worktreePath: path }: SessionRecord, file: string) {
  const filtering = gitWith(await withUsersFilters(git, path), {}, NOTICE_EVERY_EDIT)
  const { copy } = setup.commands.read({ repo: repo ?? path, path }).commands
  const [changed, listing, copied] = await Promise.all([
    filtering.fields(path, ['diff-index', '-z', '--name-only', 'HEAD', '--']),
    listFiles(git, path),
    selectedIgnored(git, path, copyRules(copy, [path])),
  ])
  const { untracked, assumedUnchanged, skipped } = listing
  const found = await findOnDisk(path, new Set([...changed, ...untracked, ...assumedUnchanged, ...skipped, ...copied]))
  const [gone, sparse] = [new Set(found.absent), new Set(skipped)]
  const isLink = (name: string) => lstatSync(onDisk(path, name)).isSymbolicLink()
  // A link may lead anywhere, which an archive refuses.
  const links = found.present.filter(isLink).map((name) => [name, readlinkSync(join(path, name))])
  return {
    hasFiles: await archive(
      file,
      path,
      found.present.filter((name) => !isLink(name)),
    ),
    links: Object.fromEntries(links),
    marks: { assumedUnchanged, skipped: skipped.filter((name) => !gone.has(name)) },
    absent: found.absent.filter((name) => !sparse.has(name)),
    leftOut: [...listing.leftOut, ...found.leftOut],
  }
}

/** Stops a session, and packs what its copy needs. If that fails, it is the caller's to resume. */
export async function pack(needs: LuggageNeeds & { launcher: Launcher }, id: string): Promise<Luggage> {
  const { git, paths, environment, transfers, store, agents, launcher, documents } = needs
  const before = store.get(id)
  const { worktreePath, worktreeId } = before
  if (!(await forkStartOf(git, worktreePath)).staged)
    throw new SennitError('conflict', `${before.name} has unresolved conflicts.`, { hint: 'Resolve them first.' })
  launcher.noteMoving(id, true)
  await launcher.stop(id)
  const session = store.get(id)
  const { agent } = agents.named(session.agent)
  const { args, fullReply, longPrompt, unsentPrompt, conversation: own, forkedConversation } = session.inner
  const conversation = agent.packConversation && (own.started ? own : forkedConversation)
  const [files, belongings] = [newId(), newId()]

  await transfers.using(async (temporary) => {
    const folder = privateFolder(transfers.pathOf(temporary()))
    const asPatch = ['--binary', '--ita-invisible-in-index', `--output=${join(folder, STAGED)}`]
    await git(worktreePath, ['diff-index', '--cached', ...asPatch, 'HEAD', '--'])
    if (existsSync(attachmentsFolder(paths, id)))
      await cp(attachmentsFolder(paths, id), join(folder, ATTACHMENTS), { recursive: true })
    if (conversation) {
      const place = { folder: privateFolder(join(folder, CONVERSATION)), cwd: startFolderOf(session) }
      const command = await agents.locate(agent)
      await agent.packConversation?.(conversation, { ...place, command, env: await environment.forChild() })
    }
    await archive(transfers.pathOf(belongings), folder, ['.'])
  })

  const instruction = unsentPrompt ?? (isUnderWay(publicPart(before)) ? `${MOVED} Carry on with your work.` : null)
  const isToldInWords = !conversation && !session.isShell && !unsentPrompt
  const handover =
    isToldInWords && (await handoverFrom(needs, session, agent, instruction ?? `${MOVED} Wait for the next prompt.`))
  const { hasFiles, ...others } = await packFiles(needs, session, transfers.pathOf(files))
  return {
    ...others,
    files: hasFiles ? files : null,
    belongings,
    head: await git(worktreePath, ['rev-parse', 'HEAD']),
    conversation: conversation ? { id: conversation.id, transcript: conversation.transcript } : null,
    opening: handover || instruction,
    notes: (await documents.notes.get(worktreeId, null)).text,
    hadArgs: Boolean(args?.length),
    inner: { args, fullReply, longPrompt },
  }
}

/** The luggage comes from another machine, so none of its paths may lead out of the worktree or into git's files. */
const isWorkingFile = (name: string) => !name.split('/').some((step) => /^(\.\.|\.git)$/i.test(step))

/** Gives a fresh checkout the files and the index of the original. */
async function unpackFiles(
  git: Git,
  { absent, links, marks }: Luggage,
  path: string,
  files: string | null,
  patch: string,
) {
  function placeOf(name: string): string {
    const place = join(path, name)
    if (isWorkingFile(name) && isInside(realPathOf(dirname(place)), path)) return place
    throw new SennitError('forbidden', `${name} would lie outside the worktree.`)
  }
  await git(path, ['apply', '--cached', '--allow-empty', '--whitespace=nowarn', patch])
  const replaced = await findOnDisk(path, [...absent, ...Object.keys(links)].filter(isWorkingFile))
  for (const name of replaced.present) await rm(placeOf(name))
  if (files) await extract(files, path, isWorkingFile)
  for (const [name, target] of Object.entries(links)) {
    await mkdir(dirname(placeOf(name)), { recursive: true })
    await rm(placeOf(name), { recursive: true, force: true })
    await symlink(target, placeOf(name))
  }
  await markAsInSource(await withUsersFilters(git, path), path, marks)
}

/** Fills the worktree of a copy, and resolves to the conversation that it is to start from. */
export function unpack(
  needs: LuggageNeeds,
  luggage: Luggage,
  copy: { id: string; agent: string; worktreePath: string; dir?: string },
) {
  const { git, paths, environment, transfers, agents } = needs
  return transfers.using(async (own) => {
    // A transcript may stay here, since some agents read it only as they start.
    const folder = privateFolder(join(paths.sessions, copy.id))
    const isBelonging = (name: string) => [STAGED, ATTACHMENTS, CONVERSATION].includes(join(name).split('/')[0] ?? '')
    await extract(transfers.pathOf(own(luggage.belongings)), folder, isBelonging)
    const files = luggage.files && transfers.pathOf(own(luggage.files))
    await unpackFiles(git, luggage, copy.worktreePath, files, join(folder, STAGED))
    await rm(join(folder, STAGED))
    const { agent } = agents.named(copy.agent)
    if (!luggage.conversation || !agent.unpackConversation) return null
    const place = { folder: join(folder, CONVERSATION), cwd: startFolderOf(copy), env: await environment.forChild() }
    const earlier = await agent.unpackConversation(luggage.conversation, place)
    return { id: luggage.conversation.id, transcript: earlier.pop() ?? null, earlier }
  })
}
