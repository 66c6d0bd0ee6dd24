import { useSessionDraft } from '../../common/new-session/draft'
import { useEngine } from '../../engine/store'
import { SelectField } from '../../ui/fields'

const ATTEMPTS = [1, 2, 3, 4, 5].map((count) => ({ value: String(count), label: String(count) }))

/** Gives the prompt to other agents too, or several times to each. */
export function RivalOptions({ chosen }: { chosen: string }) {
  const { attempts, against } = useSessionDraft()
  const agents = useEngine((store) => store.agents) ?? []
  const others = agents.filter(({ name, path }) => path !== null && name !== chosen && name !== 'shell')
  const toggle = (name: string, isOn: boolean) =>
    useSessionDraft.setState({ against: isOn ? [...against, name] : against.filter((each) => each !== name) })
  return (
    <>
      <SelectField
        label="Attempts"
        value={String(attempts)}
        options={ATTEMPTS}
        onChange={(count) => useSessionDraft.setState({ attempts: Number(count) })}
      />
      {others.length > 0 && (
        <fieldset className="col-span-2 min-w-0">
          <legend className="mb-1 text-xs text-muted">Also give it to</legend>
          <div className="flex min-h-7.5 flex-wrap items-center gap-x-3">
            {others.map(({ name, label }) => (
              <label key={name} className="flex items-center gap-1.5">
                <input
                  type="checkbox"
                  checked={against.includes(name)}
                  onChange={({ target }) => toggle(name, target.checked)}
                />
                {label}
              </label>
            ))}
          </div>
        </fieldset>
      )}
    </>
  )
}
