export interface Figure {
  /** What was measured, and which statistic if it is not the median. */
  name: string
  value: number
  unit: string
  baseline?: { name: string; value: number }
  /** The most that `value` may be: outright, as a multiple of the baseline, or on top of the baseline. */
  target?: { atMost: number } | { times: number } | { plus: number }
}

function rounded(value: number): string {
  return value >= 100 ? value.toFixed(0) : String(Number(value.toPrecision(3)))
}

function limitOf(
  target: NonNullable<Figure['target']>,
  { baseline, unit }: Figure,
): { limit: number; wording: string } {
  const base = baseline?.value ?? Number.NaN
  if ('times' in target) return { limit: base * target.times, wording: `${target.times} ×` }
  if ('plus' in target) return { limit: base + target.plus, wording: `baseline + ${target.plus} ${unit}` }
  return { limit: target.atMost, wording: `${target.atMost} ${unit}` }
}

export function formatFigure(figure: Figure): string {
  const { name, value, unit, baseline, target } = figure
  const comparison = baseline
    ? `, ${(value / baseline.value).toFixed(2)} × ${baseline.name} (${rounded(baseline.value)} ${unit})`
    : ''
  const measured = `${name}: ${rounded(value)} ${unit}${comparison}`
  if (!target) return `        ${measured}`
  const { limit, wording } = limitOf(target, figure)
  return `${value <= limit ? 'met   ' : 'MISSED'}  ${measured}; target ≤ ${wording}`
}
