/** Most tables hold JSON documents in `data`, and get their indexes from columns that are generated from it. */
const FIRST_TABLES = `
CREATE TABLE events (seq INTEGER PRIMARY KEY AUTOINCREMENT, data TEXT NOT NULL);
CREATE TABLE remembered (id TEXT PRIMARY KEY, data TEXT NOT NULL);
CREATE TABLE projects (id TEXT PRIMARY KEY, data TEXT NOT NULL, path TEXT AS (data ->> 'path') UNIQUE);
CREATE TABLE worktrees (id TEXT PRIMARY KEY, data TEXT NOT NULL, projectId TEXT AS (data ->> 'projectId'), includedIn TEXT AS (data ->> 'includedIn'));
CREATE INDEX worktrees_by_project ON worktrees (projectId);
CREATE INDEX worktrees_by_includer ON worktrees (includedIn);
CREATE INDEX worktrees_by_path ON worktrees (data ->> 'path');
CREATE INDEX worktrees_by_kind ON worktrees (data ->> 'kind');
CREATE INDEX worktrees_by_conflict ON worktrees (json_array_length(data, '$.conflicts') > 0);
CREATE TABLE unfinished_worktrees (id TEXT PRIMARY KEY, data TEXT NOT NULL);
CREATE TABLE setups (id TEXT PRIMARY KEY, data TEXT NOT NULL);
CREATE TABLE approved_files (id TEXT PRIMARY KEY, data TEXT NOT NULL);
CREATE TABLE shelves (id TEXT PRIMARY KEY, data TEXT NOT NULL, folder TEXT AS (data ->> '$.shelf.live'));
CREATE TABLE sessions (id TEXT PRIMARY KEY, data TEXT NOT NULL, name TEXT COLLATE NOCASE AS (data ->> 'name') UNIQUE, token TEXT AS (data ->> '$.inner.token') UNIQUE, worktreeId TEXT AS (data ->> 'worktreeId'), parent TEXT AS (data ->> 'parent'));
CREATE INDEX sessions_by_worktree ON sessions (worktreeId);
CREATE INDEX sessions_by_parent ON sessions (parent);
CREATE TABLE trash (id TEXT PRIMARY KEY, data TEXT NOT NULL, groupId TEXT AS (data ->> 'group'));
CREATE INDEX trash_by_group ON trash (groupId);
CREATE INDEX trash_by_time ON trash (data ->> 'deletedAt');
CREATE TABLE trash_leftovers (id TEXT PRIMARY KEY, data TEXT NOT NULL);
CREATE TABLE session_origins (id TEXT PRIMARY KEY, data TEXT NOT NULL);
CREATE INDEX origins_by_parent ON session_origins (data ->> 'parent');
CREATE TABLE allow_rules (id TEXT PRIMARY KEY, data TEXT NOT NULL, projectId TEXT AS (data ->> 'projectId'), rule TEXT AS (data ->> 'rule'));
CREATE TABLE messages (
  id INTEGER PRIMARY KEY AUTOINCREMENT, "from" TEXT NOT NULL, fromId TEXT, "to" TEXT, toId TEXT, topic TEXT,
  replyTo TEXT, state TEXT, quiet INTEGER NOT NULL, createdAt TEXT NOT NULL, body TEXT NOT NULL
);
CREATE INDEX messages_in_topic ON messages (topic) WHERE toId IS NULL;
CREATE INDEX messages_to ON messages (toId) WHERE toId IS NOT NULL;
CREATE INDEX messages_from ON messages (fromId) WHERE fromId IS NOT NULL;
CREATE INDEX messages_unread ON messages (toId) WHERE state != 'read';
CREATE INDEX messages_queued ON messages (toId) WHERE state = 'queued';
CREATE INDEX messages_waking ON messages (toId) WHERE state = 'queued' AND NOT quiet;
CREATE INDEX messages_by_time ON messages (createdAt);
CREATE TABLE topics (name TEXT PRIMARY KEY, messages INTEGER NOT NULL, latest INTEGER NOT NULL);
CREATE TABLE read_positions (
  topic TEXT, reader TEXT, position INTEGER NOT NULL DEFAULT 0, subscribed INTEGER NOT NULL DEFAULT 0,
  PRIMARY KEY (topic, reader)
);
CREATE TABLE resting_tasks (id TEXT PRIMARY KEY, data TEXT NOT NULL);
CREATE TABLE task_reviews (id TEXT PRIMARY KEY, data TEXT NOT NULL);
CREATE TABLE dispatches (id TEXT PRIMARY KEY, data TEXT NOT NULL);
CREATE TABLE task_holders (id TEXT PRIMARY KEY, data TEXT NOT NULL);
CREATE TABLE scenarios (id TEXT PRIMARY KEY, data TEXT NOT NULL, name TEXT COLLATE NOCASE AS (data ->> 'name') UNIQUE);
CREATE TABLE scenario_numbers (id TEXT PRIMARY KEY, data TEXT NOT NULL);
CREATE TABLE trigger_states (id TEXT PRIMARY KEY, data TEXT NOT NULL);
CREATE TABLE trigger_runs (id INTEGER PRIMARY KEY AUTOINCREMENT, trigger TEXT NOT NULL, data TEXT NOT NULL, state TEXT AS (data ->> 'state'));
CREATE INDEX runs_of_trigger ON trigger_runs (trigger);
CREATE TABLE checkpoints (id TEXT PRIMARY KEY, data TEXT NOT NULL, worktreeId TEXT AS (data ->> 'worktreeId'));
CREATE INDEX checkpoints_by_worktree ON checkpoints (worktreeId);
CREATE INDEX checkpoints_by_session ON checkpoints (data ->> 'sessionId');
CREATE TABLE pull_requests (id TEXT PRIMARY KEY, data TEXT NOT NULL);
CREATE TABLE usage_sessions (
  id TEXT PRIMARY KEY, name TEXT NOT NULL, agent TEXT NOT NULL, createdAt TEXT NOT NULL, failed INTEGER DEFAULT 0
) WITHOUT ROWID;
CREATE TABLE usage_files (
  sessionId TEXT, path TEXT, isSubagent INTEGER NOT NULL, offset INTEGER DEFAULT 0, PRIMARY KEY (sessionId, path)
) WITHOUT ROWID;
CREATE TABLE usage_responses (
  id TEXT PRIMARY KEY, sessionId TEXT, day TEXT, input INTEGER, output INTEGER, cacheRead INTEGER, cacheWrite INTEGER
) WITHOUT ROWID;
CREATE TABLE usage_days (
  sessionId TEXT, day TEXT, input INTEGER DEFAULT 0, output INTEGER DEFAULT 0, cacheRead INTEGER DEFAULT 0,
  cacheWrite INTEGER DEFAULT 0, PRIMARY KEY (sessionId, day)
) WITHOUT ROWID;
CREATE INDEX usage_by_day ON usage_days (day);
CREATE TABLE landings (id TEXT PRIMARY KEY, data TEXT NOT NULL);`

/**
 * Landing gets a table for what it remembers of each session, which 0.1.0 kept only on the card. Checkpoints are in their
 * own store from here on too, which an older Sennit would misread.
 */
const LANDING_HISTORIES = `
CREATE TABLE landing_histories (id TEXT PRIMARY KEY, data TEXT NOT NULL);
INSERT OR IGNORE INTO landing_histories
  SELECT id, CASE card ->> 'state'
    WHEN 'landed' THEN json_object('id', id, 'landedAs', card ->> 'text')
    ELSE json_object('id', id, 'failedLanding', json_object('outcome', json(card))) END
  FROM (SELECT id, data ->> 'landing' AS card FROM sessions UNION ALL SELECT id, data ->> '$.session.landing' FROM trash)
  WHERE card ->> 'state' NOT IN ('queued', 'checking');`

/**
 * Version 0.1.0 has acted on the events that it stored. A move followed again could take a task from its namesake, and
 * an erasure could take the checkpoints of a worktree that has gone to the trash since.
 */
const EVENTS_CONSUMED = `
INSERT OR REPLACE INTO remembered (id, data)
  SELECT 'event-position:' || value, json_object('id', 'event-position:' || value, 'key', value, 'value', seq)
  FROM (SELECT max(seq) AS seq FROM events), json_each('["session-tasks", "task-reviews", "dispatch", "checkpoints",
    "messages", "usage", "pull-requests", "erase-notes", "erase-setups", "landing-histories"]')
  WHERE seq > 0;`

/** A session can change its agent, so each transcript says whose it is. Those that tokens were read from are known already. */
const TRANSCRIPTS = `
ALTER TABLE usage_files ADD COLUMN agent TEXT NOT NULL DEFAULT '';
UPDATE usage_files SET agent = coalesce((SELECT agent FROM usage_sessions WHERE id = sessionId), '');
CREATE TABLE transcripts (id TEXT PRIMARY KEY, data TEXT NOT NULL, sessionId TEXT AS (data ->> 'sessionId'));
CREATE INDEX transcripts_by_session ON transcripts (sessionId);
INSERT OR IGNORE INTO transcripts (id, data)
  SELECT sessionId || ' ' || path, json_object('id', sessionId || ' ' || path, 'sessionId', sessionId, 'path', path, 'agent', agent)
  FROM usage_files WHERE NOT isSubagent;`

/** What is known of other machines, the messages on their way there, and the calls and messages that came from them. */
const MACHINES = `
CREATE TABLE foreign_sessions (
  id TEXT PRIMARY KEY, data TEXT NOT NULL, machine TEXT AS (data ->> 'machine'), name TEXT AS (data ->> 'foldedName'),
  worktreeId TEXT AS (data ->> '$.session.worktreeId'), parent TEXT AS (data ->> '$.session.parent')
);
CREATE INDEX foreign_sessions_by_name ON foreign_sessions (name);
CREATE INDEX foreign_sessions_by_worktree ON foreign_sessions (worktreeId);
CREATE INDEX foreign_sessions_by_parent ON foreign_sessions (parent);
CREATE TABLE foreign_worktrees (id TEXT PRIMARY KEY, data TEXT NOT NULL);
CREATE TABLE foreign_projects (id TEXT PRIMARY KEY, data TEXT NOT NULL);
CREATE TABLE outbox (id TEXT PRIMARY KEY, data TEXT NOT NULL, machine TEXT AS (data ->> 'machine'));
CREATE INDEX outbox_by_machine ON outbox (machine);
CREATE TABLE taken_once (id TEXT PRIMARY KEY, data TEXT NOT NULL);`

/** The database's version is how many of these it has had. One that has been released never changes. */
export const migrations = [FIRST_TABLES, LANDING_HISTORIES + EVENTS_CONSUMED + TRANSCRIPTS, MACHINES]
