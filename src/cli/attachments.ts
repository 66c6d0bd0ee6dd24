import { basename } from 'node:path'
import { ATTACHMENTS_RULE, fitsAttachmentLimits, MAX_ATTACHED_BYTES, type Attachment } from '../shared/attachments'
import { SennitError } from '../shared/errors'
import { readBytes } from './text-input'

export async function readAttachments(files: string[]): Promise<Attachment[]> {
  const read: { name: string; bytes: Buffer }[] = []
  for (const file of files) {
    read.push({ name: basename(file), bytes: await readBytes(file, MAX_ATTACHED_BYTES) })
    if (!fitsAttachmentLimits(read.map(({ bytes }) => bytes.length))) throw new SennitError('limit', ATTACHMENTS_RULE)
  }
  return read.map(({ name, bytes }) => ({ name, data: bytes.toString('base64') }))
}
