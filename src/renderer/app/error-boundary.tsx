import { Bug } from 'lucide-react'
import { Component, type ReactNode } from 'react'
import { explain } from '../../shared/errors'
import { Button } from '../ui/button'
import { EmptyState } from '../ui/layout'

export class ErrorBoundary extends Component<{ children: ReactNode }, { problem?: string }> {
  override state: { problem?: string } = {}

  static getDerivedStateFromError(error: unknown) {
    return { problem: explain(error) }
  }

  override render() {
    const { problem } = this.state
    if (problem === undefined) return this.props.children
    return (
      <EmptyState icon={Bug} title="This screen failed" text={`Your agents are not affected. ${problem}`}>
        <Button primary onClick={() => location.reload()}>
          Reload
        </Button>
      </EmptyState>
    )
  }
}
