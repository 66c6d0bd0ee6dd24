import { crc32, deflateSync } from 'node:zlib'

function chunk(type, data) {
  const bytes = Buffer.concat([Buffer.alloc(4), Buffer.from(type), data, Buffer.alloc(4)])
  bytes.writeUInt32BE(data.length)
  bytes.writeUInt32BE(crc32(bytes.subarray(4, -4)), bytes.length - 4)
  return bytes
}

/** A square PNG of one shade of grey, up to 255 pixels wide. */
export function png(size, shade = 128) {
  const row = Buffer.concat([Buffer.alloc(1), Buffer.alloc(size, shade)])
  return Buffer.concat([
    Buffer.from('89504e470d0a1a0a', 'hex'),
    chunk('IHDR', Buffer.from([0, 0, 0, size, 0, 0, 0, size, 8, 0, 0, 0, 0])),
    chunk('IDAT', deflateSync(Buffer.concat(Array.from({ length: size }, () => row)))),
    chunk('IEND', Buffer.alloc(0)),
  ])
}
