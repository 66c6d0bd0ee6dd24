import { useEffect, useState } from 'react'
import type { Input, OperationName, Output } from '../../shared/contract'
import { explain } from '../../shared/errors'
import { call } from './connection'

interface Answer<Name extends OperationName> {
  input?: Input<Name>
  value?: Output<Name>
  error?: string
}

/** The engine's answer to a read. `input` must keep its identity between renders; null asks nothing. */
export function useAnswer<Name extends OperationName>(name: Name, input: Input<Name> | null): Answer<Name> {
  const [answer, setAnswer] = useState<Answer<Name>>({})
  useEffect(() => {
    if (input === null) return undefined
    let wanted = true
    call(name, input).then(
      (value) => wanted && setAnswer({ input, value }),
      (error: unknown) => wanted && setAnswer({ input, error: explain(error) }),
    )
    return () => void (wanted = false)
  }, [name, input])
  return answer.input === input ? answer : {}
}
