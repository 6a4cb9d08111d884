import { LRUCache } from 'lru-cache'
import { decodeText } from '../lib/files.ts'
import { inThread } from '../lib/threads.ts'
import type { Image } from '../model/prompt.ts'
import type { Attachment } from '../triage/index.ts'
import { prepareImage } from './image.ts'

/** YouTrack's own upload limit is 10 MiB unless an admin raises it. */
const MAX_FILE_BYTES = 50 * 1024 * 1024
/** Past this, a text cannot fit any model's window. */
const MAX_TEXT_BYTES = 4 * 1024 * 1024
/** Long enough for the wait before a call, a retry or a quick answer. Then the memory is given back. */
const CACHE = { maxSize: 32 * 1024 * 1024, ttl: 10_000, ttlAutopurge: true }
const PDF_DEADLINE_MS = 20_000

const KINDS = {
  text: /^text\/|[/+](json|xml|yaml)\b|\.(txt|md|log|csv|tsv|json|ya?ml|xml|sql|diff|patch|ini|toml|conf|properties)$/i,
  image: /^image\/|\.(png|jpe?g|webp|gif|tiff?|avif)$/i,
  pdf: /\/pdf\b|\.pdf$/i,
}

/** A file with neither images nor text could not be read. One may have both. */
export interface Content {
  images?: Image[]
  text?: string
  /** Which part is missing, such as "pages 3-7", when only a part was read. */
  unread?: string
}

type Download = (url: string, maxBytes: number) => Promise<Buffer | undefined>

const textOfPdf = inThread<Uint8Array, string>('attachments/pdf-worker.js')

const DECODERS: Record<string, (bytes: Buffer) => Promise<Content>> = {
  image: async (bytes) => ({ images: await prepareImage(bytes) }),
  // A scan has no text, and so stays unread.
  pdf: async (bytes) => readable(await textOfPdf(bytes, AbortSignal.timeout(PDF_DEADLINE_MS))),
  text: async (bytes) => {
    const text = decodeText(bytes)
    return /[\0\uFFFD]/.test(text) ? {} : readable(text)
  },
}

const readable = (text: string): Content => (text.trim() ? { text } : {})

const sizeOf = ({ images = [], text = '' }: Content) =>
  images.reduce((sum, { dataUrl }) => sum + dataUrl.length, 2 * text.length + 100)

/** Reads attachments for the model, and keeps the recent ones for an issue's next call. A transient fault is thrown. */
export function createFileReader(download: Download, seesImages: boolean): (file: Attachment) => Promise<Content> {
  const cache = new LRUCache<string, Content>({ ...CACHE, sizeCalculation: sizeOf })

  async function read({ name, mimeType, size, url }: Attachment): Promise<Content> {
    const [kind] = Object.entries(KINDS).find(([, pattern]) => pattern.test(`${mimeType} ${name}`)) ?? []
    const decode = kind && (kind !== 'image' || seesImages) ? DECODERS[kind] : undefined
    const limit = kind === 'text' ? MAX_TEXT_BYTES : MAX_FILE_BYTES
    if (!decode || !url || size > limit) return {}
    const bytes = await download(url, limit)
    return bytes ? decode(bytes).catch(() => ({})) : {}
  }

  return async (file) => {
    const key = `${file.id}:${file.size}`
    const content = cache.get(key) ?? (await read(file))
    if (content.images || content.text) cache.set(key, content)
    return content
  }
}
