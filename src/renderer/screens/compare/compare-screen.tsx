// oxlint-disable jsx-a11y/no-noninteractive-tabindex -- the keyboard must be able to scroll a long reply
import { FileDiff, FlaskConical, Gavel, Swords, Trophy } from 'lucide-react'
import { useCallback, useEffect, useState } from 'react'
import { useShallow } from 'zustand/react/shallow'
import { counted } from '../../../shared/counted'
import { diffSizeOf } from '../../../shared/project'
import { grouped } from '../../../shared/grouped'
import { byName, contestOf, isUnderWay, type Session } from '../../../shared/session'
import { formatSpending } from '../../../shared/usage'
import { Comments } from '../../common/changes/comments'
import { FileView } from '../../common/changes/file-view'
import { useChanges } from '../../common/changes/use-changes'
import { useLiveChanges } from '../../common/changes/use-live-changes'
import { openSession, useNavigation } from '../../common/navigation'
import { ActionButton } from '../../common/sessions/action-button'
import { canCheck, CheckChip, runCheck } from '../../common/sessions/checks'
import { Request } from '../../common/sessions/request'
import { pick } from '../../common/sessions/rivals'
import { reviewChanges } from '../../common/sessions/session-actions'
import { StatusIcon } from '../../common/sessions/status'
import { useMarkRead } from '../../common/sessions/use-mark-read'
import { useWords } from '../../common/sessions/use-words'
import { useTokens } from '../../common/usage/use-tokens'
import { call } from '../../engine/connection'
import { useAgentLabel, useEngineState } from '../../engine/store'
import { DiffSize } from '../../ui/diff-size'
import { Select } from '../../ui/fields'
import { EmptyState, Pending, ScreenHeader, Title } from '../../ui/layout'
import { Markdown } from '../../ui/markdown'
import { Problem } from '../../ui/text'

/** What a session needs, is doing or has replied. */
function Words({ session }: { session: Session }) {
  const { reply } = useWords(session)
  useMarkRead(session)
  if (session.attention) return <Request session={session} attention={session.attention} />
  if (isUnderWay(session)) return <p className="text-muted">{session.activity ?? 'Working…'}</p>
  return <Markdown text={reply ?? 'It gave no reply.'} />
}

interface RivalProps {
  session: Session
  /** The label of the file that all columns show. */
  shown: string | undefined
  judge: Session | undefined
  onFiles: (session: string, labels: string[]) => void
}

function Rival({ session, shown, judge, onFiles }: RivalProps) {
  const { id, name } = session
  const { repos, files, error } = useChanges(session)
  const [spending] = useTokens(1, id).value?.sessions ?? []
  const agent = useAgentLabel(session.agent)
  const file = files.find(({ label }) => label === shown)
  useLiveChanges(session.worktreeId)
  useEffect(
    () =>
      onFiles(
        id,
        files.map(({ label }) => label),
      ),
    [id, files, onFiles],
  )
  const keep = () => (reviewChanges(session), pick(session))
  return (
    <section aria-label={name} className="@container flex min-h-0 min-w-80 flex-1 flex-col not-last:border-r">
      <div className="flex h-10 shrink-0 items-center gap-1.5 px-3">
        <StatusIcon session={session} />
        <h2 className="min-w-0 font-semibold">
          <button className="block max-w-full truncate hover:underline" onClick={() => openSession(id)}>
            {name}
          </button>
        </h2>
        <span className="flex-1 truncate text-xs text-muted">{agent}</span>
        <ActionButton small action={{ title: 'Pick', icon: Trophy, run: keep }} />
      </div>
      <div className="flex h-6 shrink-0 items-center gap-2 px-3 text-xs whitespace-nowrap text-muted">
        {repos && counted(files.length, 'file')}
        {files.length > 0 && <DiffSize {...diffSizeOf(files)} />}
        <span className="flex-1 truncate">{spending?.tokens && `${formatSpending(spending)} tokens`}</span>
        <CheckChip session={session} />
      </div>
      <div
        tabIndex={0}
        className="grid h-36 shrink-0 grid-cols-1 content-start gap-1.5 overflow-y-auto border-b px-3 py-2"
      >
        {judge && repos && judge.rivalry?.judged?.[id] !== repos[0]?.tree && (
          <Problem>It has changed since it was judged.</Problem>
        )}
        <Words session={session} />
      </div>
      {file ? (
        <FileView key={file.key} session={session} file={file} layout="unified" />
      ) : repos ? (
        <EmptyState
          icon={FileDiff}
          title="No changes"
          text={shown ? `It left ${shown} as it was.` : 'It has changed no file.'}
        />
      ) : (
        <Pending error={error} />
      )}
      <Comments session={session} />
    </section>
  )
}

export function CompareScreen() {
  const contest = useNavigation(({ route }) => route.rivals)
  const all = useEngineState(
    useShallow(({ sessions }) => sessions.filter(({ rivalry }) => rivalry && rivalry.id === contest)),
  )
  const rivals = all.filter(contestOf).toSorted(byName)
  const judge = all.findLast(({ rivalry }) => rivalry?.isJudge)
  const [labelsOf, setLabelsOf] = useState<Record<string, string[]>>({})
  const [chosen, setChosen] = useState<string>()
  const onFiles = useCallback(
    (id: string, labels: string[]) => setLabelsOf((before) => ({ ...before, [id]: labels })),
    [],
  )
  // The files that most of them have changed come first.
  const changers = grouped(
    rivals.flatMap(({ id }) => labelsOf[id] ?? []),
    (label) => label,
  )
  const files = [...changers].toSorted(([a, ofA], [b, ofB]) => ofB.length - ofA.length || a.localeCompare(b))
  const shown = chosen !== undefined && changers.has(chosen) ? chosen : files[0]?.[0]
  const [first] = rivals
  if (!first)
    return <EmptyState icon={Swords} title="These rivals are gone" text="Deleted sessions are in the trash." />
  const unchecked = rivals.filter((each) => !each.check && canCheck(each))
  return (
    <>
      <ScreenHeader>
        <Title>{`Rivals for ${first.rivalry?.name}`}</Title>
        <span className="ml-auto" />
        {shown && (
          <Select
            aria-label="File"
            className="max-w-80"
            value={shown}
            options={files.map(([value, by]) => ({ value, label: `${value} (${by.length} of ${rivals.length})` }))}
            onChange={setChosen}
          />
        )}
        {unchecked.length > 0 && (
          <ActionButton
            action={{ title: 'Check all', icon: FlaskConical, run: () => Promise.all(unchecked.map(runCheck)) }}
          />
        )}
        {rivals.length > 1 && (
          <ActionButton
            action={{ title: 'Ask a judge', icon: Gavel, run: () => call('rivals.judge', { rivals: first.id }) }}
          />
        )}
      </ScreenHeader>
      {judge && (
        <section
          aria-label="Verdict"
          tabIndex={0}
          className="grid max-h-[30%] shrink-0 grid-cols-1 gap-1.5 overflow-y-auto border-b bg-panel px-4 py-2.5"
        >
          <h2 className="font-semibold">Verdict of {judge.name}</h2>
          <Words session={judge} />
        </section>
      )}
      <div className="flex min-h-0 flex-1 overflow-x-auto">
        {rivals.map((session) => (
          <Rival key={session.id} session={session} shown={shown} judge={judge} onFiles={onFiles} />
        ))}
      </div>
    </>
  )
}
