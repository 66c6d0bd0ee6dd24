import { ATTACHMENTS_RULE, fitsAttachmentLimits, type Attachment } from '../../shared/attachments'

export function refuseTooMuch(files: File[]): void {
  if (!fitsAttachmentLimits(files.map(({ size }) => size))) throw new Error(ATTACHMENTS_RULE)
}

function read(file: File): Promise<Attachment> {
  const reader = new FileReader()
  return new Promise((resolve, reject) => {
    reader.addEventListener('load', () => {
      const address = typeof reader.result === 'string' ? reader.result : ''
      resolve({ name: file.name || 'pasted', data: address.split(';base64,')[1] ?? '' })
    })
    reader.addEventListener('error', () =>
      reject(new Error(`${file.name} could not be read. A folder cannot be attached.`)),
    )
    reader.readAsDataURL(file)
  })
}

export async function readAttachments(files: File[]): Promise<Attachment[]> {
  refuseTooMuch(files)
  return Promise.all(files.map(read))
}

/** Cells of a spreadsheet are copied with a picture of them, and a file in Finder with its name. */
export function pastedFiles(clipboard: DataTransfer): File[] {
  const [text, files] = [clipboard.getData('text/plain'), [...clipboard.files]]
  return !text || files.some(({ name }) => text.includes(name)) ? files : []
}
