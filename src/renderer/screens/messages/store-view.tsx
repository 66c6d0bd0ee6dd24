import { Database, Trash2 } from 'lucide-react'
import { useState } from 'react'
import type { Revision } from '../../../shared/contract/documents'
import type { SennitEvent } from '../../../shared/events'
import { formatBytes } from '../../../shared/format-bytes'
import { call } from '../../engine/connection'
import { useEngineState } from '../../engine/store'
import { useAnswer } from '../../engine/use-answer'
import { Button } from '../../ui/button'
import { Select } from '../../ui/fields'
import { EmptyState, ROW } from '../../ui/layout'
import { LongList } from '../../ui/long-list'
import { Problem } from '../../ui/text'
import { attempt, toast } from '../../ui/toasts'
import { revisionLabel } from '../../common/revision-label'

const SHOWN_CHARACTERS = 200_000
const isAboutStore = ({ type }: SennitEvent) => type === 'store:changed'
/** A value that is put back has the version that it had before, so the time tells the two apart. */
const idOf = ({ at, version }: Revision) => `${at} ${version}`

function Value({ entry }: { entry: { repo?: string; shared: boolean; key: string } }) {
  const [chosen, setChosen] = useState('')
  const { value: log = [] } = useAnswer('store.log', entry, { outdatedBy: isAboutStore })
  const version = log.find((revision) => idOf(revision) === chosen)?.version
  const { value: stored, error } = useAnswer('store.get', { ...entry, version }, { outdatedBy: isAboutStore })
  async function remove(): Promise<void> {
    const latest = await call('store.get', entry)
    await call('store.remove', entry)
    toast({
      text: `Removed ${entry.key}.`,
      action: { title: 'Undo', run: () => call('store.put', { ...entry, ...latest }) },
    })
  }
  const versions = [
    { value: '', label: 'Latest' },
    ...log.map((revision) => ({ value: idOf(revision), label: revisionLabel(revision) })),
  ]
  return (
    <div className="flex min-w-0 flex-1 flex-col">
      <div className="flex gap-2 border-b p-2">
        <Select
          aria-label="Version"
          className="min-w-0 flex-1"
          value={chosen}
          options={versions}
          onChange={setChosen}
        />
        <Button icon={Trash2} aria-label="Remove" onClick={() => attempt(remove)} />
      </div>
      <Problem className="p-3">{error}</Problem>
      {/* oxlint-disable-next-line jsx-a11y/no-noninteractive-tabindex -- it scrolls, which must work by keyboard */}
      <pre tabIndex={0} className="flex-1 overflow-y-auto p-3 text-xs wrap-anywhere whitespace-pre-wrap select-text">
        {stored?.encoding === 'base64'
          ? 'This is not text. `sennit store get` prints its bytes.'
          : stored?.value.slice(0, SHOWN_CHARACTERS)}
        {stored && stored.value.length > SHOWN_CHARACTERS && '\n… `sennit store get` prints the rest.'}
      </pre>
    </div>
  )
}

export function StoreView() {
  const projects = useEngineState((state) => state.projects)
  const [repo, setRepo] = useState(projects[0]?.path ?? '')
  const [chosen, setChosen] = useState<string>()
  const store = { repo: repo || undefined, shared: !repo }
  const { value: entries = [], error } = useAnswer('store.list', store, { outdatedBy: isAboutStore })
  const key = (entries.find((each) => each.key === chosen) ?? entries[0])?.key
  const entry = key && { ...store, key }
  const options = [...projects.map(({ path, name }) => ({ value: path, label: name })), { value: '', label: 'Shared' }]
  return (
    <div className="flex min-h-0 flex-1">
      <nav aria-label="Keys" className="flex w-2/5 max-w-72 shrink-0 flex-col gap-px overflow-y-auto border-r p-2">
        <Select aria-label="Store" className="mb-2" value={repo} options={options} onChange={setRepo} />
        <LongList items={entries} keyOf={(each) => each.key} itemHeight={28} gap={1}>
          {(each) => (
            <button
              title={each.key}
              aria-current={each.key === key ? 'page' : undefined}
              className={ROW}
              onClick={() => setChosen(each.key)}
            >
              <span className="flex-1 truncate">{each.key}</span>
              <span className="text-xs text-muted">{formatBytes(each.bytes)}</span>
            </button>
          )}
        </LongList>
      </nav>
      {entry ? (
        <Value key={`${repo} ${key}`} entry={entry} />
      ) : (
        <EmptyState
          icon={Database}
          title="Nothing is stored"
          text={error ?? 'Agents keep findings here with `sennit store put`. It outlives their sessions.'}
        />
      )}
    </div>
  )
}
