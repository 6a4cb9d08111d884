import type { ContextTools } from '../judge/index.ts'
import { messageOf } from '../lib/errors.ts'
import type { Memory } from '../store/read-memory.ts'

/** A database that cannot be reached may take seconds to say so, and a scan would wait that long for each issue. */
const PAUSE_AFTER_FAULT_MS = 60_000

/** The earlier decisions and the issues' subjects in the service's database. A command works without them, so trouble is only a warning. */
export function storedMemory(
  dataDir: string,
  databaseUrl: string | undefined,
  warn: (message: string) => void,
): Pick<ContextTools, 'decisions' | 'subjects'> & { close(): Promise<void> } {
  // The database's libraries take a while to load, and a draft with no tracker needs none of them.
  const open = async () => (await import('../store/read-memory.ts')).openMemoryReader(dataDir, databaseUrl)
  let reader: ReturnType<typeof open> | undefined
  let pausedUntil = 0

  async function read<Row>(query: (memory: Memory) => Promise<Row[]>): Promise<Row[]> {
    if (Date.now() < pausedUntil) return []
    try {
      reader ??= open()
      return await (await reader).read(query)
    } catch (error) {
      if (Date.now() >= pausedUntil) warn(`Issues are judged without the earlier decisions. ${messageOf(error)}`)
      pausedUntil = Date.now() + PAUSE_AFTER_FAULT_MS
      return []
    }
  }

  return {
    decisions: {
      latest: (within) => read(({ decisions }) => decisions.latest(within)),
      search: (within) => read(({ decisions }) => decisions.search(within)),
    },
    subjects: {
      search: (query, among) => read(({ subjects }) => subjects.search(query, among)),
      withKeywords: (keywords, among) => read(({ subjects }) => subjects.withKeywords(keywords, among)),
    },
    close: async () => (await reader?.catch(() => undefined))?.close(),
  }
}
