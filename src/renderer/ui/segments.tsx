interface SegmentsProps<Value extends string> {
  label: string
  value: Value
  options: { value: Value; label: string }[]
  onChange: (value: Value) => void
}

/** Switches between views of one thing. */
export function Segments<Value extends string>({ label, value, options, onChange }: SegmentsProps<Value>) {
  return (
    <nav aria-label={label} className="flex shrink-0 gap-0.5">
      {options.map((option) => (
        <button
          key={option.value}
          aria-current={option.value === value}
          className="h-6.5 rounded-md border border-transparent px-2 text-xs whitespace-nowrap text-muted hover:text-ink aria-[current=true]:border-edge aria-[current=true]:bg-raised aria-[current=true]:text-ink"
          onClick={() => onChange(option.value)}
        >
          {option.label}
        </button>
      ))}
    </nav>
  )
}
