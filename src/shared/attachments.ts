/** For all the files of one prompt or one paste. In base64 that still fits in one request. */
export const MAX_ATTACHED_BYTES = 10_000_000
export const MOST_ATTACHMENTS = 20

export const ATTACHMENTS_RULE = `Attachments are over the limit of ${MOST_ATTACHMENTS} files and ${MAX_ATTACHED_BYTES / 1e6} MB in all.`

export interface Attachment {
  name: string
  /** In base64. */
  data: string
}

export const fitsAttachmentLimits = (sizes: number[]) =>
  sizes.length <= MOST_ATTACHMENTS && sizes.reduce((sum, size) => sum + size, 0) <= MAX_ATTACHED_BYTES
