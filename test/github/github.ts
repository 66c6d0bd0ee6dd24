import { randomUUID } from 'node:crypto'
import { once } from 'node:events'
import { appendFileSync } from 'node:fs'
import { createServer } from 'node:http'
import { join } from 'node:path'
import { json } from 'node:stream/consumers'
import { writeFiles } from '../sandbox'
import { execute } from './schema'

/** The one host that gh speaks plain HTTP to. A proxy setting leads it to the mock's port. */
export const HOST = 'github.localhost'
const TOKEN = 'token-for-the-mock'

const connection = (nodes) => ({ nodes, totalCount: nodes.length })

export const checkRun = (name, conclusion, more = {}) => ({
  __typename: 'CheckRun',
  id: randomUUID(),
  name,
  conclusion,
  databaseId: 7,
  checkSuite: { app: { slug: 'github-actions' } },
  ...more,
})

export const commitStatus = (context, state, description) => ({
  __typename: 'StatusContext',
  id: randomUUID(),
  context,
  state,
  description,
})

export const review = (login, state, body = '', comments = []) => ({
  __typename: 'PullRequestReview',
  id: randomUUID(),
  author: { __typename: 'User', login },
  state,
  body,
  comments: connection(comments),
})

/** A GitHub on loopback that hosts `repo` as acme/api. Call it before the engine starts, which reads the profile once. */
export async function startGitHub(sennit, repo) {
  const bare = join(sennit.root, 'github.git')
  const address = `http://${HOST}/acme/api.git`
  sennit.git(sennit.root, 'init', '-q', '--bare', bare)
  sennit.git(repo, 'config', '--global', `url.${bare}.insteadOf`, address)
  sennit.git(repo, 'remote', 'add', 'origin', address)
  sennit.git(repo, 'push', '-q', 'origin', 'main')

  function addPullRequest(fields) {
    const number = github.pullRequests.length + 1
    const pullRequest = {
      number,
      url: `http://${HOST}/acme/api/pull/${number}`,
      title: 'Untitled',
      state: 'OPEN',
      isDraft: false,
      mergeable: 'MERGEABLE',
      baseRefName: 'main',
      headRefOid: () => sennit.git(bare, 'rev-parse', pullRequest.headRefName),
      headRepositoryOwner: { __typename: 'Organization', login: 'acme' },
      /** The rollup's state, its checks and the reviews, for tests to set. */
      outcome: null,
      checks: [],
      reviewed: [],
      reviews: () => connection(pullRequest.reviewed),
      commits() {
        const { outcome, checks } = pullRequest
        return connection([
          { commit: { statusCheckRollup: outcome && { state: outcome, contexts: connection(checks) } } },
        ])
      },
      ...fields,
    }
    github.pullRequests.push(pullRequest)
    return pullRequest
  }

  const root = {
    repository: ({ owner, name }) =>
      `${owner}/${name}` === 'acme/api'
        ? {
            id: 'R_api',
            defaultBranchRef: { name: 'main' },
            pullRequests: ({ headRefName }) =>
              connection(github.pullRequests.filter((each) => each.headRefName === headRefName).toReversed()),
          }
        : null,
    nodes: ({ ids }) =>
      github.pullRequests
        .flatMap(({ checks, reviewed }) => [...checks, ...reviewed])
        .filter(({ id }) => ids.includes(id)),
    createPullRequest({ input: { draft, ...input } }) {
      if (!sennit.git(bare, 'branch', '--list', input.baseRefName)) throw new Error('Base ref must be a branch')
      return { pullRequest: addPullRequest({ ...input, isDraft: draft }) }
    },
  }

  async function answer(request) {
    if (request.headers.authorization !== `token ${TOKEN}`) return [401, { message: 'Bad credentials' }]
    if (request.url === `http://api.${HOST}/repos/acme/api/actions/jobs/7/logs`) return [200, github.log]
    if (request.url !== `http://api.${HOST}/graphql`) return [404, { message: 'Not Found' }]
    const body = await json(request)
    github.queries.push(body)
    return [200, await execute(body, root)]
  }

  const server = createServer((request, response) => {
    void answer(request).then(([status, body]) => {
      const [type, text] = typeof body === 'string' ? ['text/plain', body] : ['application/json', JSON.stringify(body)]
      return response.writeHead(status, { 'content-type': type }).end(text)
    })
  })
  await once(server.listen(0, '127.0.0.1').unref(), 'listening')
  const proxy = `http://127.0.0.1:${server.address().port}`
  appendFileSync(join(sennit.home, '.bashrc'), `export GH_HOST=${HOST} http_proxy=${proxy} https_proxy=${proxy}\n`)

  const github = {
    bare,
    pullRequests: [],
    queries: [],
    log: '',
    addPullRequest,
    logIn: (token = TOKEN) =>
      writeFiles(sennit.home, { '.config/gh/hosts.yml': `${HOST}:\n  user: tester\n  oauth_token: ${token}\n` }),
    stop: () => (server.close(), server.closeAllConnections()),
  }
  return github
}
