import { join } from 'node:path'
import { writeFiles } from '../sandbox'
import { anthropicApi } from './anthropic-api'

const CATALOGUE = '.config/opencode/models.json'

function toolCall(step) {
  if (step.tool) return { name: `sennit_${step.tool}`, input: step.input ?? {} }
  const command = step.background ? `${step.run} >/dev/null 2>&1 &` : step.run
  if (step.run) return { name: 'bash', input: { command, description: 'Do the next step' } }
  if (step.read) return { name: 'read', input: { filePath: step.read } }
  if (step.write) return { name: 'write', input: { filePath: step.write, content: step.content } }
  const options = step.options.map((label) => ({ label, description: `Choose ${label}` }))
  return { name: 'question', input: { questions: [{ question: step.ask, header: 'Question', options }] } }
}

export const opencodeCli = {
  api: anthropicApi(toolCall),

  prepare(sandbox, { modelUrl }) {
    const options = { baseURL: `${modelUrl}/v1`, apiKey: 'dummy' }
    writeFiles(sandbox.home, {
      '.config/opencode/opencode.json': JSON.stringify({
        // OpenCode adds this key to a file that lacks it.
        $schema: 'https://opencode.ai/config.json',
        model: 'anthropic/usual',
        provider: { anthropic: { options, models: { usual: {}, chosen: {} } } },
      }),
      // Reading its built-in catalogue of every provider's models would be half the work of a start.
      [CATALOGUE]: JSON.stringify({
        anthropic: { id: 'anthropic', name: 'Anthropic', npm: '@ai-sdk/anthropic', env: [], models: {} },
      }),
      // Until its plug-in library seems to be installed, it runs npm at every start. Only a user's plug-ins need that.
      '.config/opencode/node_modules/.package-lock.json': '{}',
      '.config/opencode/package-lock.json': JSON.stringify({
        packages: { '': { dependencies: { '@opencode-ai/plugin': '*' } } },
      }),
    })
    return {
      OPENCODE_DISABLE_MODELS_FETCH: '1',
      OPENCODE_DISABLE_AUTOUPDATE: '1',
      OPENCODE_MODELS_PATH: join(sandbox.home, CATALOGUE),
    }
  },
}
