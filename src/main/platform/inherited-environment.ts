export type Variables = Record<string, string>

/** Variables that describe whatever happened to start Sennit, and would mislead a program that Sennit starts. */
const OF_A_LAUNCHER = [
  /^(ELECTRON_|CHROME_DESKTOP$|ORIGINAL_XDG_CURRENT_DESKTOP$|NODE_CHANNEL_|APPIMAGE$|APPDIR$|ARGV0$|OWD$)/,
  /^(npm_|INIT_CWD$|NODE$|COLOR$)/,
  /^SENNIT_(?!HOME$)/,
  /^(CLAUDECODE|CLAUDE_PID|CLAUDE_CODE_(CHILD_SESSION|SESSION_ID|ENTRYPOINT|SSE_PORT|MESSAGING_.*)|AI_AGENT)$/,
  /^(CODEX_(THREAD_ID|CI|SANDBOX.*)|GEMINI_CLI|OPENCODE)$/,
  /^GIT_(DIR|WORK_TREE|INDEX_FILE|COMMON_DIR|PREFIX|OBJECT_DIRECTORY|OPTIONAL_LOCKS)$/,
  /^(TERM|TERM_PROGRAM.*|TERM_SESSION_ID|TMUX|TMUX_PANE|STY|COLUMNS|LINES|PWD|OLDPWD|SHLVL|_)$/,
  /^(VSCODE_|ITERM_|KITTY_|WEZTERM_|GHOSTTY_|ALACRITTY_|VTE_VERSION$|WT_SESSION$)/,
]

const ADDED_BY_NPM = /[/](node_modules[/]\.bin|node-gyp-bin)$/

/** An environment without what Electron, npm, a terminal or a parent session added to it. */
export function withoutLaunchers(env: NodeJS.ProcessEnv): Variables {
  const kept: Variables = {}
  for (const [name, value] of Object.entries(env)) {
    if (value !== undefined && !OF_A_LAUNCHER.some((pattern) => pattern.test(name))) kept[name] = value
  }
  // Claude Code gives this to its shells; it would silently accept every commit message.
  if (kept.GIT_EDITOR === 'true') delete kept.GIT_EDITOR
  if (env.npm_command && kept.PATH) {
    kept.PATH = kept.PATH.split(':')
      .filter((folder) => !ADDED_BY_NPM.test(folder))
      .join(':')
  }
  return kept
}
