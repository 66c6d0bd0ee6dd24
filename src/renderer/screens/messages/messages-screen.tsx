import { ArrowLeftRight, CheckCheck, Database, Hash, Inbox, Trash2, type LucideIcon } from 'lucide-react'
import { useState, type ReactNode } from 'react'
import type { Message } from '../../../shared/contract/messages'
import { confirmFirst } from '../../common/confirm'
import { Composer } from '../../common/messages/composer'
import { isAboutMessages, MessageList } from '../../common/messages/message-list'
import { UnreadCount } from '../../common/messages/unread-count'
import { navigate, useNavigation } from '../../common/navigation'
import { call } from '../../engine/connection'
import { useEngineState } from '../../engine/store'
import { useAnswer } from '../../engine/use-answer'
import { Button } from '../../ui/button'
import { useDraft } from '../../ui/drafts'
import { Input, Select } from '../../ui/fields'
import { focusOnceThere } from '../../ui/focus'
import { ROW, ScreenHeader, Title } from '../../ui/layout'
import { LongList } from '../../ui/long-list'
import { attempt } from '../../ui/toasts'
import { StoreView } from './store-view'

/** A topic is `#` and its name. */
type View = 'inbox' | 'traffic' | 'store' | `#${string}`

const EMPTY = {
  inbox: 'Agents write here with `sennit msg send user`, and so does Sennit when something needs saying.',
  traffic: 'What is sent to agents shows here, with whether they have taken it in.',
}

async function markAllRead(topic: string | undefined): Promise<void> {
  while ((await call('message.read', { topic, limit: 1000 })).length > 0);
}

/** In an address a topic is escaped once more, since it may hold a slash. */
const setView = (view: View) =>
  navigate({ screen: 'messages', view: view.startsWith('#') ? `#${encodeURIComponent(view.slice(1))}` : view })

function viewIn(address = ''): View {
  if (address === 'traffic' || address === 'store') return address
  return address.startsWith('#') ? `#${new URLSearchParams(`topic=${address.slice(1)}`).get('topic')}` : 'inbox'
}

function Conversation({ view, upTo }: { view: Exclude<View, 'store'>; upTo: number | undefined }) {
  const topic = view.startsWith('#') ? view.slice(1) : undefined
  const query = { inbox: view === 'inbox', topic, upTo, limit: 200 }
  const sessions = useEngineState((state) => state.sessions)
  // The recipient is kept with the draft, which would otherwise come back addressed to the first session.
  const [chosen, setChosen] = useDraft(`recipient ${view}`)
  const options = sessions.map(({ id, name }) => ({ value: id, label: name }))
  const to = chosen || (options[0]?.value ?? '')
  function reply({ replyTo, fromId }: Message): void {
    setChosen(replyTo ? `#${replyTo}` : (fromId ?? ''))
    document.querySelector<HTMLElement>('main textarea')?.focus()
  }
  const isListed = !to || options.some(({ value }) => value === to)
  const isDeleted = !isListed && !to.startsWith('#')
  if (!isListed) options.push({ value: to, label: isDeleted ? 'A deleted session' : to })
  return (
    <>
      <MessageList
        query={query}
        empty={view === 'inbox' || view === 'traffic' ? EMPTY[view] : `The first message starts ${view}.`}
        onReply={topic ? undefined : reply}
      />
      {upTo && (
        <Button small className="my-2 self-center" onClick={() => setView(view)}>
          Show the latest
        </Button>
      )}
      {(topic ?? to) && (
        <Composer
          draftKey={view}
          refusal={isDeleted ? 'That session was deleted. Restore it from the trash, or choose another.' : undefined}
          address={topic ? { topic } : to.startsWith('#') ? { topic: to.slice(1) } : { to }}
        >
          {!topic && (
            <Select aria-label="To" className="max-w-[55%]" value={to} options={options} onChange={setChosen} />
          )}
        </Composer>
      )}
    </>
  )
}

/** A topic exists from its first message, so this only opens the place to write that. */
function NewTopic() {
  const [name, setName] = useState('')
  function open(): void {
    setView(`#${name}`)
    setName('')
    focusOnceThere(`[data-view="#${CSS.escape(name)}"] textarea`)
  }
  return (
    <form className="mb-1 grid" onSubmit={(event) => (event.preventDefault(), open())}>
      <Input
        required
        aria-label="New topic"
        placeholder="New topic…"
        value={name}
        onChange={({ target }) => setName(target.value.replace(/^[#\s]+/, '').replaceAll(/\s/g, '-'))}
      />
    </form>
  )
}

export function MessagesScreen() {
  const route = useNavigation((navigation) => navigation.route)
  const [view, upTo] = [viewIn(route.view), Number(route.message) || undefined]
  const { value: topics = [] } = useAnswer('topic.list', {}, { outdatedBy: isAboutMessages })
  const topic = view.startsWith('#') ? view.slice(1) : undefined
  const link = (target: View, Icon: LucideIcon, label: string, count?: ReactNode) => (
    <button
      key={target}
      aria-current={view === target ? 'page' : undefined}
      className={ROW}
      onClick={() => setView(target)}
    >
      <Icon className="text-muted" />
      <span className="truncate">{label}</span>
      {count}
    </button>
  )
  const clear = (name: string) =>
    confirmFirst({
      title: `Clear ${name}?`,
      text: 'Its messages are erased for everyone.',
      answer: 'Clear',
      run: () => call('topic.clear', { topic: name }),
    })
  return (
    <>
      <ScreenHeader>
        <Title>Messages</Title>
        <span className="flex-1" />
        {topic && (
          <Button icon={Trash2} onClick={() => clear(topic)}>
            Clear topic
          </Button>
        )}
        {(topic ?? view === 'inbox') && (
          <Button icon={CheckCheck} onClick={() => attempt(() => markAllRead(topic))}>
            Mark all read
          </Button>
        )}
      </ScreenHeader>
      <div className="flex min-h-0 flex-1">
        <nav aria-label="Mailboxes" className="flex w-48 shrink-0 flex-col overflow-y-auto border-r p-2">
          {link('inbox', Inbox, 'Inbox', <UnreadCount />)}
          {link('traffic', ArrowLeftRight, 'To agents')}
          {link('store', Database, 'Store')}
          <p className="mt-3 px-2 py-1 text-[11px] font-semibold tracking-wider text-muted uppercase">Topics</p>
          <NewTopic />
          <LongList items={topics} keyOf={({ name }) => name} itemHeight={28}>
            {({ name, unread }) =>
              link(`#${name}`, Hash, name, unread > 0 && <span className="ml-auto text-xs text-muted">{unread}</span>)
            }
          </LongList>
        </nav>
        <div data-view={view} className="flex min-w-0 flex-1 flex-col">
          {view === 'store' ? <StoreView /> : <Conversation key={`${view} ${upTo}`} view={view} upTo={upTo} />}
        </div>
      </div>
    </>
  )
}
