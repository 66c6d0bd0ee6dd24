import type { Permissions } from '../../shared/session'
import type { PlanWindow } from '../../shared/usage'
import type { AgentRequest, ToolCall } from './tool-call'
import type { Failure, FormatName, SavedConversation, TurnOutcome } from './transcripts/format'

/** Heads a briefing that is given as the user's own words. */
export const BRIEFING_HEADING = '[Sennit briefing]'

/** A first prompt is one argument of a program, which Linux holds to 128 KiB. */
export const MAX_LAUNCH_PROMPT_BYTES = 126_000

export interface Launch {
  /** The path of the agent's program. */
  command: string
  /** What the user has put before the adapter's arguments, such as the package that `npx` is to run. */
  leadingArgs?: string[]
  cwd: string
  /** For a session without a repository, the folder that holds all such sessions. Null once it has been asked about. */
  sharedFolder: string | null
  prompt: string | null
  /** The files that were attached to the prompt, which names each of them. */
  attachments: string[]
  model: string | null
  effort: string | null
  permissions: Permissions | null
  /** What a person has added for this session. They go after the adapter's own options, and before the prompt. */
  extraArgs: string[]
  /** A new conversation may take `id` as its own; one that chooses its id reports it in a hook. */
  conversation:
    | { kind: 'new'; id: string }
    | { kind: 'resume'; id: string; transcript: string | null }
    | { kind: 'fork'; id: string; from: { id: string; transcript: string | null } }
  /** Other folders it may work in. */
  extraFolders: string[]
  /** It is a mirror, which the system keeps from writing anywhere but in its scratch folder. */
  readOnly: boolean
  /** Takes a hook's payload by POST with `Authorization: Bearer $SENNIT_TOKEN`. */
  hookUrl: string
  /** Sennit's MCP server, which takes the same token. */
  mcpUrl: string
  /** The agent has just refused to start with that server. */
  withoutTools: boolean
  /** Who the session is, for an agent that cannot be told through a hook. */
  briefing: () => Promise<string>
  /** A shell command that posts its standard input there and prints the reply. The same for every session. */
  hookCommand: string
  /** Owner-only and the session's own, for files the launch needs. */
  stateFolder: string
  /** What the process gets, before the adapter's additions. */
  env: Record<string, string>
}

export interface LaunchPlan {
  args: string[]
  env?: Record<string, string>
  /** For a program that cannot take the prompt as an argument: type it once the program is ready. */
  typePrompt?: boolean
  /** The conversation that the adapter has made for it to open. */
  conversationId?: string
  /** The program runs in this folder only to ask whether the user trusts it, and ends. The real launch follows. */
  asksTrustIn?: string
}

/** What an agent's dialog about trusting a folder says, and the keys that agree to it as it is now shown. */
export interface TrustDialog {
  text: string
  keys: string
}

/** The points of a conversation at which a hook can add to it. */
export type Moment = 'start' | 'prompt' | 'tool-end' | 'turn-end'

/** `text` is the reply, or the reason for a denial. */
export interface Answer {
  kind: 'allow' | 'deny' | 'reply'
  text?: string
  /** The permissions with which an approved plan is carried out. */
  goesOnWith?: Permissions
}

/** What a hook says, in Sennit's words. State comes from the terminal; this is the detail. */
export interface HookFacts {
  conversation?: { id: string; transcript: string | null }
  /** The conversation has something in it, so it can be resumed. */
  prompted?: boolean
  /** Whether the agent is at work, or has given its reply. Another hook's answer can still make that turn go on. */
  turn?: 'under-way' | 'ending'
  /** Commands go on running after its reply, and it may report those as work. */
  leavesCommands?: boolean
  /** A tool has ended, so this request for it, if there was one, has been answered. */
  settled?: AgentRequest
  /** What the agent is doing, in one line. It is null when a tool has ended. */
  activity?: string | null
  /** A request whose dialog is showing, is about to show, or is queued behind another. */
  request?: AgentRequest
  /** A question that is asked without a dialog. The turn goes on, and the answer is a later prompt. */
  openQuestion?: AgentRequest['need']
  /** The reply to this hook can add text to the conversation. */
  moment?: Moment
  /** The reply to this hook can settle the request. `editsFreely` says that its own files need no permission. */
  permission?: { call: ToolCall; editsFreely: boolean; bySubagent: boolean }
  /** The agent's reply. It is null when a turn begins. */
  reply?: string | null
  /** The turn has failed with these words. The transcript may say more. */
  error?: string
  /** The turn has failed, and this is all there is to know of why. */
  failure?: Failure
  /** Its plan has been approved, perhaps in its terminal. */
  leftPlanMode?: boolean
}

/** What a watched agent is doing at one moment, as its adapter reads it. */
export type WatchedState = Pick<HookFacts, 'conversation' | 'leftPlanMode'> &
  (
    | { state: 'working'; activity?: string | null }
    | { state: 'asking'; request: AgentRequest }
    /** A dialog of its own, such as "Do you trust this folder?". */
    | { state: 'dialog' }
    /** At its prompt, after the latest turn of its conversation. */
    | { state: 'resting'; outcome: TurnOutcome | null }
  )

/** One process of an agent that sends neither status reports nor hooks. */
export interface WatchedProcess {
  cwd: string
  /** The folder that the launch was given. Its files are all that a restarted engine still knows of that launch. */
  stateFolder: string
  /** Fires when the process has ended. */
  signal: AbortSignal
  conversation(): { id: string; transcript: string | null; started: boolean }
  /** It has shown its prompt. */
  isReady(): boolean
  /** The last lines of its terminal. */
  screen(): Promise<string>
  /** Asks for another look. A change in the terminal's title or printing brings one anyway. */
  changed(): void
}

/** Reads a watched agent's state, or resolves to null while that cannot be told. Calls never overlap. */
export type StateReader = (terminal: { title: string; printing: boolean }) => Promise<WatchedState | null>

/**
 * What a screen shows of the box that takes prompts. It is `hidden` whenever keys would go elsewhere, as in a menu or
 * in shell mode, and `unclear` when its text may be the agent's own suggestion.
 */
export type InputBox = 'empty' | 'draft' | 'unclear' | 'hidden'

/** What a screen says of an agent's work. It fills the gaps between hooks when the agent does not report its state. */
export interface ScreenStatus {
  isWorking: boolean
  /** The request for permission or the question that is showing. */
  dialog?: 'permission' | 'question'
  /** What ended the last turn, for an agent that calls no hook when a turn fails. */
  error?: string
}

/** Where to look for an agent's saved conversations. It may list those of other folders too. */
export interface SavedPlaces {
  env: Record<string, string>
  folders: string[]
}

export interface ConversationFile {
  id: string
  transcript: string | null
}

/** `cwd` is the folder in which the agent works on this machine. */
export interface CarryingPlace {
  folder: string
  cwd: string
  env: Record<string, string>
  leadingArgs?: string[]
}

/** All that Sennit knows about one kind of agent. */
export interface Agent {
  label: string
  command: string
  installHint: string
  /** `doctor` calls any earlier version too old. */
  oldestVersion?: string
  takesModel: boolean
  takesPermissions: boolean
  /** It takes the other permissions, but cannot be held to planning. */
  cannotPlan?: boolean
  /** The efforts that it takes. An empty list takes any. */
  efforts?: string[]
  /** Can hold itself to reading, with a sandbox of the system's. */
  hasOwnSandbox?: boolean
  /** Whether the agent may edit unasked. Only one whose sandbox keeps git from writing has this, and `commit`. */
  sandboxAllowsEdits?(permissions: Permissions | null, transcript: string | null): Promise<boolean>
  /** A shell is driven by a person, so it may do what they may. */
  isShell?: boolean
  /** Always reports its state once it is ready, so silence after a launch is a start-up dialog. */
  reportsStatus?: boolean
  /** Stays silent for some seconds before it exits, so a short silence at its start need not be a dialog. */
  exitsSlowly?: boolean
  /** Treats a long paste as untrusted text, so a prompt is pasted a line at a time. */
  pastesByLine?: boolean
  /** It can lose a paste or an Enter, so each is checked on its screen. The Enter follows this long after the paste. */
  enterDelayMs?: number
  /** Reads the input box from a screen. Without this, only a person's keys tell whether there is a draft. */
  inputBox?: (screen: string) => InputBox
  /** How a prompt names a file so that the agent takes it in by itself. By default, by its path. */
  mentionOf?: (path: string) => string
  /** The key that puts a draft aside until the next prompt has been sent. In an empty box it brings that draft back. */
  stashKey?: string
  /** For an agent without a stash key, the keys that empty its input box. They are sent only if it holds a draft. */
  clearDraftKeys?: string
  /** The agent resumes where it was, so it may be put to sleep. */
  canSleep?: boolean
  /** Its commands may look like its MCP and language servers. Other agents detach the commands that they run. */
  mayKeepCommandsAttached?: boolean
  /** Parts of the command lines of processes that may end when it sleeps. */
  ownProcesses?: string[]
  /** Can start in another folder from a copy of a conversation. */
  canFork?: boolean
  /** Puts in `folder` all that it needs to fork a conversation on another machine. */
  packConversation?: (conversation: ConversationFile, place: CarryingPlace & { command: string }) => Promise<void>
  /** Puts those files where it looks for them, and resolves to its transcripts, oldest first. */
  unpackConversation?: (conversation: ConversationFile, place: CarryingPlace) => Promise<string[]>
  /** Null if it does not say. */
  isSignedIn?: (program: { command: string; env: Record<string, string> }) => Promise<boolean | null>
  /** The files and folders of its own that it must be able to write, even as a mirror. */
  statePaths?(env: Record<string, string>): string[]
  launch(launch: Launch): Promise<LaunchPlan> | LaunchPlan
  /** Matches what it prints as it exits, when a policy forbids it to take an MCP server for one launch. */
  toolsRefusal?: RegExp
  trustDialog?: (screen: string) => TrustDialog | undefined
  /** The worktree that a hook came from, if the agent made that one for itself. */
  ownWorktreeIn?(payload: unknown): string | undefined
  /** Follows an agent that sends no reports or hooks. Its first prompt is typed once it is seen at its prompt. */
  watch?(run: WatchedProcess): StateReader
  /** Whether its conversation has started over with no hook to brief it. The next typed prompt then does that. */
  hasLostBriefing?(transcript: string): boolean
  readHook?(payload: unknown): HookFacts
  /** With its hooks, this stands in for the status reports that older versions and some settings leave out. */
  screenStatus?: (screen: string) => ScreenStatus
  /** The reply to a hook that puts text in front of the model. */
  addContext?(moment: Moment, text: string): object
  /** Whether a prompt stayed in the conversation, which Esc can undo. `lines` are the transcript from there on. */
  keptPrompt?: (lines: string[]) => boolean | undefined
  /** The reply to a hook that settles its request. */
  decide?(payload: unknown, answer: Answer): object
  /** Shows its dialog while that hook waits, so the hook can wait for a person. */
  asksWhileHookWaits?: boolean
  /** A digit picks and submits an option of its questions. */
  picksByDigit?: boolean
  /** Whether the screen shows a denial, for an agent that reports a denial as an interruption. */
  showsDenial?: (screen: string) => boolean
  /** Matches the menu that it opens at a usage limit. Esc closes that, and picks nothing. */
  limitMenu?: RegExp
  /** It takes a prompt whose turn failed out of the conversation, so "continue" alone would mean nothing to it. */
  forgetsFailedPrompt?: boolean
  /** The reader of its transcripts. Without one its tokens are unknown, and only what it reports is kept. */
  transcripts?: FormatName
  /** It draws its own screen, so its terminal holds no earlier lines. */
  keepsNoScrollback?: boolean
  savedConversations?(places: SavedPlaces): Promise<SavedConversation[]>
  /** How much of the user's plan is used, for an agent that leaves this in its state folder and not its transcript. */
  planUse?(stateFolder: string): PlanWindow[]
}
