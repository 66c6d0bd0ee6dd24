import { gather, publish, report, REST, task, type Pattern } from './pattern'

const JUDGES = {
  correctness: 'logic errors, edge cases and missing tests',
  security: 'injection, access control, secrets and unchecked input',
  performance: 'needless work, unbounded growth and behaviour under load',
}

const STANCES = {
  simple: 'the simplest thing that could work',
  robust: 'what holds up best under failure and growth',
  bold: 'what the obvious approach overlooks',
}

const SCOUTS = ['first', 'second', 'third', 'fourth']

/** Patterns in which agents question one another's work. */
export const REVIEWING: Pattern[] = [
  {
    name: 'review-pipeline',
    title: 'Review pipeline',
    description: 'One agent builds, and another reviews its worktree until it approves.',
    members: [
      {
        name: 'implementer',
        role: 'implementer',
        task: task(
          'Implement this, with tests, and commit. Then ask "{scenario}-reviewer" for a review with send_message.',
          `Fix or answer each finding and ask again, for at most three rounds. ${REST}`,
          report('what changed and any finding still open'),
        ),
      },
      {
        name: 'reviewer',
        role: 'reviewer',
        mirror: 'implementer',
        task: task(
          `"{scenario}-implementer" is building this, and will ask you for a review. ${REST}`,
          'Each time, read its changes and answer with send_message: findings with file and line, or "approved".',
        ),
      },
    ],
  },
  {
    name: 'devils-advocate',
    title: "Devil's advocate",
    description: 'One agent drafts a design, and another argues against it until it holds.',
    members: [
      {
        name: 'proposer',
        role: 'proposer',
        task: task(
          'Design this in a Markdown file in your worktree, and send its path to "{scenario}-devil" with send_message.',
          `Meet each objection by revising the design or by saying why it stands, for at most three rounds. ${REST}`,
          report('the design and the objections that remain'),
        ),
      },
      {
        name: 'devil',
        role: 'challenger',
        mirror: 'proposer',
        task: task(
          `"{scenario}-proposer" will send you a design for this. ${REST}`,
          'Check it against the code, and answer with send_message: its hidden assumptions and the ways it fails,',
          'the gravest first. Do the same for each revision, and say so when you have no objection left.',
        ),
      },
    ],
  },
  {
    name: 'judge-panel',
    title: 'Judge panel',
    description: "Three judges review a session's work apart, and a chair ranks what they agree on.",
    members: [
      ...Object.entries(JUDGES).map(([name, focus]) => ({
        name,
        role: `${name} judge`,
        mirror: '{session}',
        task: task(
          `Review the changes of "{session}", committed or not, for ${focus}.`,
          publish('your findings, with file and line,', 'verdicts'),
        ),
      })),
      {
        name: 'chair',
        role: 'chair',
        mirror: '{session}',
        task: task(
          gather('verdicts', Object.keys(JUDGES).length),
          'Put first what several judges found, and check against the code what only one did.',
          'Save the verdict with store_put under the key "{scenario}/verdict.md".',
          report('the verdict'),
        ),
      },
    ],
  },
  {
    name: 'red-blue',
    title: 'Red and blue team',
    description: 'One agent looks for weaknesses in the code, and another fixes them.',
    members: [
      {
        name: 'blue',
        role: 'defender',
        task: task(
          'Call subscribe with topic "{scenario}-findings". Fix each weakness reported there, with a test, and commit.',
          `After each batch, say what you fixed with send_message and topic "{scenario}-fixes". ${REST}`,
          'You are done when the red team has nothing new.',
          report('what was found and fixed'),
        ),
      },
      {
        name: 'red',
        role: 'attacker',
        mirror: 'blue',
        task: task(
          'Call subscribe with topic "{scenario}-fixes". Look for weaknesses in the code of this worktree, and touch no',
          'live system. Publish them, each with a way to reproduce it, with send_message and topic "{scenario}-findings".',
          `Check each batch of fixes and look again. ${REST}`,
          'When you find nothing, or after five rounds, publish "nothing new".',
        ),
      },
    ],
  },
  {
    name: 'consensus',
    title: 'Consensus',
    description: 'Three agents propose apart, and a fourth merges their proposals into one.',
    members: [
      ...Object.entries(STANCES).map(([name, stance]) => ({
        name,
        role: 'proposer',
        no_repo: true,
        task: task(`Propose a solution, favouring ${stance}.`, publish('it, with its trade-offs,', 'proposals')),
      })),
      {
        name: 'synthesizer',
        role: 'synthesizer',
        no_repo: true,
        task: task(
          gather('proposals', Object.keys(STANCES).length),
          'Keep what they share, and settle each difference with a reason.',
          report('the one proposal that results'),
        ),
      },
    ],
  },
  {
    name: 'swarm',
    title: 'Swarm',
    description: 'A lead divides a repository among four read-only scouts, and merges what they find.',
    members: [
      {
        name: 'lead',
        role: 'lead',
        task: task(
          `Divide the repository into ${SCOUTS.length} parts of like size, and give one to each scout with send_message:`,
          `${SCOUTS.map((name) => `"{scenario}-${name}"`).join(', ')}.`,
          gather('findings', SCOUTS.length),
          'Merge duplicates, rank the rest, and save them with store_put under the key "{scenario}/findings.md".',
          report('the findings'),
        ),
      },
      ...SCOUTS.map((name) => ({
        name,
        role: 'scout',
        mirror: 'lead',
        task: task(
          `"{scenario}-lead" will send you a part of the repository to examine for this. ${REST}`,
          publish('your findings, with file and line,', 'findings'),
        ),
      })),
    ],
  },
]
