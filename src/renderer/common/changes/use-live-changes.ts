import { useEffect } from 'react'
import { call } from '../../engine/connection'
import { useEngine } from '../../engine/store'

/** Has the engine watch a worktree for as long as the component is shown. */
export function useLiveChanges(worktree: string): void {
  const isConnected = useEngine(({ connection }) => connection === 'connected')
  useEffect(() => {
    const shown = new AbortController()
    // A failure is ignored: it means that the connection or the worktree is gone, which the window shows elsewhere.
    if (isConnected) call('worktree.watch', { worktree }, { signal: shown.signal }).catch(() => shown.abort())
    return () => shown.abort()
  }, [worktree, isConnected])
}
