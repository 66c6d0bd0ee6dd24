import { AUTO, LOCAL, type Machine } from '../../../shared/machine'

export const THIS_MACHINE = { value: LOCAL, label: 'This machine' }
export const MOST_ROOM = { value: AUTO, label: 'Most room' }

export const machineOptions = (machines: Machine[]) =>
  machines.map(({ name, state }) => ({ value: name, label: state === 'unreachable' ? `${name} (unreachable)` : name }))
