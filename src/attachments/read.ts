import { Semaphore } from 'async-mutex'
import { LRUCache } from 'lru-cache'
import type { Attachment } from '../triage/index.ts'
import { type Content, MAX_TEXT_BYTES } from './content.ts'
import { createDecoder } from './decoder.ts'
import { kindOf } from './kind.ts'

export type { Content } from './content.ts'

const MIB = 1024 * 1024
/** YouTrack's own upload limit is 10 MiB unless an admin raises it. */
const MAX_FILE_BYTES = 50 * MIB
/** Long enough for a round of questions and answers, and small enough to keep while the service is idle. */
const CACHE = { maxSize: 10 * MIB, ttl: 30 * 60_000, ttlAutopurge: true, updateAgeOnGet: true }

type Download = (url: string, maxBytes: number) => Promise<Buffer | undefined>

// Every reader shares these two, since the bound on memory is for the whole service.
const downloadRoomMib = new Semaphore(MAX_FILE_BYTES / MIB)
const decoder = createDecoder()

const sizeOf = ({ images = [], text = '' }: Content) =>
  images.reduce((sum, { dataUrl }) => sum + dataUrl.length, 2 * text.length + 500)

/** Reads attachments for the model, and keeps the recent ones for an issue's next call. A transient fault is thrown. */
export function createFileReader(download: Download, seesImages: boolean): (file: Attachment) => Promise<Content> {
  const cache = new LRUCache<string, Content>({ ...CACHE, sizeCalculation: sizeOf })
  const underWay = new Map<string, Promise<Content>>()

  async function read(file: Attachment, key: string): Promise<Content> {
    const { url, size } = file
    const kind = kindOf(file)
    if (!kind || !url || (kind === 'image' && !seesImages)) return {}
    if (size > (kind === 'text' ? MAX_TEXT_BYTES : MAX_FILE_BYTES)) return {}

    // A download may not outgrow the room that it took. The least room also limits how many run at once.
    const roomMib = Math.max(1, Math.ceil(size / MIB))
    // A PDF can take many seconds, so the quick kinds go ahead of those that wait.
    const priority = kind === 'pdf' ? 0 : 1
    const downloadAndDecode = async () => {
      decoder.warmUp(kind)
      const bytes = await download(url, roomMib * MIB)
      if (!bytes) return {}
      const content = await decoder.decode({ bytes, kind, seesImages }, priority)
      // A file that cannot be decoded is remembered too: finding that out may have taken the whole deadline.
      if (content) cache.set(key, content)
      return content ?? {}
    }
    return downloadRoomMib.runExclusive(downloadAndDecode, roomMib, priority)
  }

  return async (file) => {
    const key = `${file.id}:${file.size}`
    const known = cache.get(key) ?? underWay.get(key)
    if (known) return known
    const reading = read(file, key).finally(() => underWay.delete(key))
    underWay.set(key, reading)
    return reading
  }
}
