import { FlaskConical, FolderPlus } from 'lucide-react'
import { runCommand } from '../../common/commands'
import { addDroppedProjects, startDemo } from '../../common/projects/project-actions'
import { AgentList } from '../../common/sessions/agent-list'
import { SettingsSection } from '../../ui/setting-rows'
import { Button } from '../../ui/button'
import { usePathDrop } from '../../ui/file-drop'
import { Logo } from '../../ui/logo'
import { Problem } from '../../ui/text'
import { useWork } from '../../ui/use-work'

export function FirstRun() {
  const demo = useWork()
  const drop = usePathDrop(addDroppedProjects)
  return (
    <div className="flex flex-1 overflow-y-auto" {...drop.target}>
      <div className="m-auto grid w-132 gap-9 p-6">
        <div className="grid justify-items-center gap-2 text-center">
          <Logo size={72} />
          <h1 className="mt-1 text-[24px] leading-8 font-semibold tracking-tight">Welcome to Sennit</h1>
          <p className="max-w-sm text-[14px] leading-5.5 text-muted">
            Run many coding agents at once, each in its own git worktree, and always know who needs you.
          </p>
          <div className="mt-4 flex gap-2.5 *:h-9 *:px-4">
            <Button primary icon={FolderPlus} onClick={() => runCommand('add-project')}>
              Add a project
            </Button>
            <Button icon={FlaskConical} busy={demo.busy} onClick={() => demo.start(startDemo)}>
              Try the demo
            </Button>
          </div>
          <p className="mt-1 text-xs text-muted">
            The demo runs scripted agents in a throw-away repository. It needs no API key.
          </p>
          <Problem>{demo.problem}</Problem>
        </div>
        <SettingsSection title="Agents on this machine">
          <AgentList />
        </SettingsSection>
      </div>
    </div>
  )
}
