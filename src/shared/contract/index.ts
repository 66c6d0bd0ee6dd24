import type { z } from 'zod'
import { answerOperations } from './answers'
import { changeOperations } from './changes'
import { codeOperations } from './code'
import { conversationOperations } from './conversations'
import { descriptionOperations } from './descriptions'
import { documentOperations } from './documents'
import { engineOperations } from './engine'
import { fleetOperations } from './fleet'
import { issueOperations } from './issues'
import { kbOperations } from './kb'
import { kbSharingOperations } from './kb-sharing'
import { kbWorkOperations } from './kb-work'
import { landingOperations } from './landing'
import { linkOperations } from './links'
import { machineOperations } from './machines'
import { messageOperations } from './messages'
import { ownCommitOperations } from './own-commit'
import { peerOperations } from './peers'
import { projectOperations } from './projects'
import { pullRequestOperations } from './pull-requests'
import { reviewOperations } from './review'
import { rivalOperations } from './rivals'
import { scenarioOperations } from './scenarios'
import { sessionOperations } from './sessions'
import { setupOperations } from './setup'
import { systemOperations } from './system'
import { trashOperations } from './trash'
import { triggerOperations } from './triggers'
import { updateOperations } from './updates'
import { usageOperations } from './usage'
import { worktreeOperations } from './worktrees'

/** Every operation of the engine. Clients import only the types below, which keeps zod out of their start-up. */
export const contract = {
  ...engineOperations,
  ...projectOperations,
  ...worktreeOperations,
  ...setupOperations,
  ...sessionOperations,
  ...trashOperations,
  ...messageOperations,
  ...documentOperations,
  ...answerOperations,
  ...linkOperations,
  ...fleetOperations,
  ...kbOperations,
  ...kbWorkOperations,
  ...codeOperations,
  ...kbSharingOperations,
  ...triggerOperations,
  ...scenarioOperations,
  ...changeOperations,
  ...ownCommitOperations,
  ...landingOperations,
  ...reviewOperations,
  ...rivalOperations,
  ...pullRequestOperations,
  ...descriptionOperations,
  ...issueOperations,
  ...updateOperations,
  ...usageOperations,
  ...conversationOperations,
  ...systemOperations,
  ...machineOperations,
  ...peerOperations,
}

type Contract = typeof contract
export type OperationName = keyof Contract
export type Input<Name extends OperationName> = z.input<Contract[Name]['input']>
export type ValidInput<Name extends OperationName> = z.output<Contract[Name]['input']>
export type SubjectKindOf<Name extends OperationName> = Contract[Name]['subject']
export type Output<Name extends OperationName> = Required<Contract[Name]['output']>['type']
export type Item<Name extends OperationName> = Required<NonNullable<Contract[Name]['stream']>>['type']

export function isOperation(name: string): name is OperationName {
  return Object.hasOwn(contract, name)
}

export const onlyLooks = (name: OperationName) => ['read', 'inspect'].includes(contract[name].need)
