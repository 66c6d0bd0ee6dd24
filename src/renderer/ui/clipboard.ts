import { toast } from './toasts'

export async function copy(text: string): Promise<void> {
  await navigator.clipboard.writeText(text)
  toast({ text: `Copied ${text}` })
}
