// The child process of `decoder.ts`. Its one argument is its limit of memory, in MB.
import { readSync } from 'node:fs'
import { Worker } from 'node:worker_threads'
import { maskSecrets } from '../lib/secret-scan.ts'
import type { Content } from './content.ts'
import type { DecoderReply, DecoderRequest } from './decoder.ts'
import type { Kind } from './kind.ts'

type Reader = (bytes: Buffer, options: { seesImages: boolean; deadlineMs: number }) => Content | Promise<Content>

/** Each format's libraries are loaded when the first such file comes. */
const READERS: Record<Kind, () => Promise<Reader>> = {
  image: async () => (await import('./formats/image.ts')).readImage,
  pdf: async () => (await import('./formats/pdf.ts')).readPdf,
  office: async () => (await import('./formats/office.ts')).readOffice,
  har: async () => (await import('./formats/har.ts')).readHar,
  text: async () => (await import('./formats/text.ts')).readText,
}

function readInput(size: number): Buffer {
  const bytes = Buffer.allocUnsafeSlow(size)
  for (let filled = 0; filled < size; ) {
    const count = readSync(0, bytes, filled, size - filled, null)
    if (count === 0) process.exit(1)
    filled += count
  }
  return bytes
}

new Worker(new URL('./watchdog.js', import.meta.url), { workerData: Number(process.argv[2]) }).unref()

// Ctrl-C and systemd signal the service's children too. The service then finishes its jobs, and needs their files.
for (const signal of ['SIGINT', 'SIGTERM']) process.on(signal, () => {})

process.on('message', async (request: DecoderRequest) => {
  if ('load' in request) return void READERS[request.load]()
  const bytes = readInput(request.size)
  const read = await READERS[request.kind]()
  let content: Content
  try {
    content = await read(bytes, request)
    // People attach logs and settings without reading them first.
    if (content.text) content.text = await maskSecrets(content.text)
  } catch {
    content = {}
  }
  process.send?.({ content, memoryMb: process.memoryUsage.rss() / 2 ** 20 } satisfies DecoderReply)
})
