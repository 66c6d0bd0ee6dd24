import { useState } from 'react'
import type { ImageDiff } from '../../../shared/contract/changes'

function Version({ label, address }: { label: string; address: string }) {
  const [note, setNote] = useState('')
  return (
    <figure className="grid min-w-0 flex-1 basis-48 content-start justify-items-center gap-2">
      <figcaption className="text-xs text-muted">
        {label} {note}
      </figcaption>
      <img
        alt={`${label} the change`}
        src={address}
        className="max-w-full border bg-[repeating-conic-gradient(var(--color-raised)_0_25%,var(--color-card)_0_50%)] bg-size-[16px_16px]"
        onLoad={({ currentTarget: image }) => setNote(`· ${image.naturalWidth} × ${image.naturalHeight}`)}
        onError={() => setNote('· It cannot be read as an image')}
      />
    </figure>
  )
}

export function ImageView({ before, after }: ImageDiff) {
  return (
    // oxlint-disable-next-line jsx-a11y/no-noninteractive-tabindex -- the keyboard must be able to scroll it
    <div data-diff tabIndex={0} className="flex min-h-0 flex-1 flex-wrap gap-4 overflow-y-auto p-4">
      {before && <Version label="Before" address={before} />}
      {after && <Version label="After" address={after} />}
    </div>
  )
}
