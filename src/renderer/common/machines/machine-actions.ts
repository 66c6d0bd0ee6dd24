import { agentsInWords, type MachineReport } from '../../../shared/machine'
import { toast } from '../../ui/toasts'

/** It stays if there is something to put right there. */
export function showReport(report: MachineReport): void {
  const { name, version, agents, warnings } = report
  const isInOrder =
    warnings.length === 0 &&
    agents.some(({ installed }) => installed) &&
    agents.every(({ signedIn }) => signedIn !== false)
  toast({
    about: `machine ${name}`,
    text: [`${name} runs Sennit ${version}.`, ...agentsInWords(report), ...warnings].join(' '),
    stays: !isInOrder,
  })
}
