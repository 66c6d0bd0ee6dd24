import { useEffect } from 'react'
import type { Settings } from '../../../shared/settings'
import { allCommands } from '../../common/commands'
import { shortcutLabel } from '../../ui/shortcuts'
import { desktop, isMac } from '../../ui/desktop'
import { call } from '../../engine/connection'
import { useEngine, useEngineState } from '../../engine/store'
import { Select, Switch } from '../../ui/fields'
import { focusOnceThere } from '../../ui/focus'
import { ScreenHeader, Title } from '../../ui/layout'
import { SavedInput } from '../../ui/saved-input'
import { attempt } from '../../ui/toasts'
import { AgentList, agentOptions } from '../../common/sessions/agent-list'
import { SettingsSection, Setting } from '../../ui/setting-rows'
import { useNavigation } from '../../common/navigation'
import { Doctor } from './doctor'
import { Machines } from './machines'
import { SystemSwitches } from './system-switches'
import { AllowRules } from './allow-rules'

const THEMES: { value: Settings['theme']; label: string }[] = [
  { value: 'system', label: 'System' },
  { value: 'light', label: 'Light' },
  { value: 'dark', label: 'Dark' },
]

const set = (change: Partial<Settings>) => call('settings.set', change)
const save = (change: Partial<Settings>) => attempt(() => set(change))

export function SettingsScreen() {
  const { settings, path } = useEngineState(({ config }) => config)
  const agents = useEngine((store) => store.agents)
  const route = useNavigation((navigation) => navigation.route)
  // The page takes the focus and not its first field, where a stray key would change the theme.
  useEffect(() => focusOnceThere('section[aria-label=Settings]'), [route])
  const choice = (key: 'theme' | 'defaultAgent', options: { value: string; label: string }[]) => (id: string) => (
    <Select id={id} className="w-52" value={settings[key]} options={options} onChange={(to) => save({ [key]: to })} />
  )
  const text = (key: 'fontFamily' | 'editor', placeholder: string) => (id: string) => (
    <SavedInput
      id={id}
      className="w-52"
      placeholder={placeholder}
      value={settings[key]}
      onSave={(to) => set({ [key]: to })}
    />
  )
  const toggle = (key: 'keepAwake' | 'notifications' | 'globalShortcut') => (id: string) => (
    <Switch id={id} checked={settings[key]} onCheckedChange={(to) => save({ [key]: to })} />
  )
  return (
    <>
      <ScreenHeader>
        <Title>Settings</Title>
      </ScreenHeader>
      <section aria-label="Settings" tabIndex={-1} className="flex-1 overflow-y-auto outline-none">
        <div className="mx-auto grid max-w-2xl gap-6 p-6">
          <SettingsSection title="Appearance">
            <Setting label="Theme">{choice('theme', THEMES)}</Setting>
            <Setting label="Terminal font">{text('fontFamily', 'JetBrains Mono')}</Setting>
            <Setting label="Terminal font size">
              {(id) => (
                <SavedInput
                  className="w-52"
                  id={id}
                  type="number"
                  min={8}
                  max={32}
                  value={String(settings.fontSize)}
                  onSave={(size) => set({ fontSize: Number(size) })}
                />
              )}
            </Setting>
          </SettingsSection>
          <SettingsSection title="Working">
            <Setting label="Default agent">{choice('defaultAgent', agentOptions(agents))}</Setting>
            <Setting label="Editor" hint="The command that opens a folder, such as `code`">
              {text('editor', 'System default')}
            </Setting>
            <SystemSwitches />
            <Setting label="Keep awake" hint="The machine does not go to sleep by itself while an agent is working">
              {toggle('keepAwake')}
            </Setting>
            {desktop && (
              <>
                <Setting label="Notifications" hint="When a session needs you or finishes a turn">
                  {toggle('notifications')}
                </Setting>
                <Setting
                  label="Global shortcut"
                  hint={`${isMac ? '⌘⇧M' : 'Ctrl+Shift+M'} opens Mission Control from any application`}
                >
                  {toggle('globalShortcut')}
                </Setting>
              </>
            )}
          </SettingsSection>
          <SettingsSection title="Agents on this machine">
            <AgentList />
          </SettingsSection>
          <Machines />
          <AllowRules />
          <Doctor key={route.section} runAtOnce={route.section === 'doctor'} />
          <SettingsSection title="Shortcuts">
            {allCommands.map(
              ({ title, key }) =>
                key && (
                  <p key={key} className="flex justify-between px-4 py-2">
                    {title} <kbd className="font-sans text-muted">{shortcutLabel(key)}</kbd>
                  </p>
                ),
            )}
          </SettingsSection>
          <p className="text-xs wrap-anywhere text-muted">
            Saved in <code className="select-text">{path}</code>, where you can also add agents of your own.
          </p>
        </div>
      </section>
    </>
  )
}
