import { report, REST, task, type Pattern } from './pattern'

/** Patterns that get a piece of work built. */
export const BUILDING: Pattern[] = [
  {
    name: 'ralph',
    title: 'RALPH loop',
    description: 'One agent works in cycles, and logs what each taught it for the next.',
    members: [
      {
        name: 'worker',
        role: 'implementer',
        task: task(
          'Work in cycles. Read: the test results, your messages (read_messages) and, after the first cycle, your log',
          '(store_get, key "{scenario}/cycles.jsonl"). Analyse why things failed. Learn: add one JSON line with cycle,',
          'passing, failing and lesson to that log with store_append. Plan the next attempt, name it with set_status,',
          'and make it. Help: after two cycles without progress, ask "user" with send_message and end your turn.',
          'Commit and stop when the goal is met, or after ten cycles.',
          report('where things stand'),
        ),
      },
    ],
  },
  {
    name: 'assembly-line',
    title: 'Assembly line',
    description: 'An architect, an implementer and a tester, each handing on to the next.',
    members: [
      {
        name: 'architect',
        role: 'architect',
        mirror: 'implementer',
        task: task(
          'Study the code and design this. Save the design with store_put under the key "{scenario}/design.md",',
          'and then tell "{scenario}-implementer" with send_message.',
        ),
      },
      {
        name: 'implementer',
        role: 'implementer',
        task: task(
          `Wait for word from "{scenario}-architect". ${REST}`,
          'Then read the design with store_get, key "{scenario}/design.md", build it and commit.',
          'Send the name of your branch to "{scenario}-tester" with send_message. Fix what it reports, and tell it again.',
        ),
      },
      {
        name: 'tester',
        role: 'tester',
        task: task(
          `Wait until "{scenario}-implementer" names its branch. ${REST}`,
          'Merge that branch into yours, write tests for the design (store_get, key "{scenario}/design.md"), run them',
          'and commit. Send failures back with send_message and merge the fixes, for at most three rounds.',
          report('the result and the name of your branch'),
        ),
      },
    ],
  },
  {
    name: 'supervisor',
    title: 'Supervisor',
    description: 'One agent splits the goal, starts a worker for each piece and merges the results.',
    members: [
      {
        name: 'lead',
        role: 'supervisor',
        task: task(
          'Split this into at most five pieces that touch different files. Start a worker for each with create_session,',
          'named "{scenario}-worker-1" and so on, with a prompt that stands by itself and asks it to commit.',
          'Follow them with wait_for_sessions, and keep set_status current. If one fails, look with read_terminal, then',
          'guide it with send_message, or end it with stop_session and start another.',
          'Merge their branches into yours and run the tests.',
          report('the result and the name of your branch'),
        ),
      },
    ],
  },
]
