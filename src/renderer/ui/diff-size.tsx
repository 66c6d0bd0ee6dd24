export function DiffSize({ added, removed }: { added: number; removed: number }) {
  return (
    <code className="shrink-0 text-xs">
      <span className="text-done">+{added}</span> <span className="text-danger">−{removed}</span>
    </code>
  )
}
