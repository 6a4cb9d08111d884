// An issue's files are held from their reading until the model has answered, and several times over: as they were read,
// as a request, and as its bytes. So issues with many files take turns, whatever `concurrency` allows.
import { Semaphore } from 'async-mutex'
import { kindOf } from '../attachments/kind.ts'
import type { Conversation } from '../triage/index.ts'
import type { Material, ReadContext } from './context/index.ts'

/** In characters of text and of encoded images, for the whole process. */
const ROOM = 20_000_000
/** Over half of the room, so that the largest issues are read one at a time; not all of it, so that others go on. */
const MOST_RESERVED = 0.6 * ROOM
/** A compressed file may give more than its own size, and none gives much more than ten images. */
const FROM_ONE_FILE = { timesItsSize: 4, atMost: 4_000_000 }

/** The semaphore's time grows with its value, so it counts in larger units. */
const inUnits = (size: number) => Math.ceil(size / 10_000)
const room = new Semaphore(inUnits(ROOM))

function estimateFor({ files }: Conversation): number {
  const sizes = files
    .filter(kindOf)
    .map(({ size }) => Math.min(FROM_ONE_FILE.timesItsSize * size, FROM_ONE_FILE.atMost))
  return Math.min(
    sizes.reduce((sum, size) => sum + size, 0),
    MOST_RESERVED,
  )
}

function sizeOf({ items }: Material): number {
  const parts = items.flatMap(({ text = '', images = [] }) => [text, ...images.map(({ dataUrl }) => dataUrl)])
  return parts.reduce((sum, part) => sum + part.length, 0)
}

/** Runs `work` once there is room for the files. The reader that it is given corrects the estimate. */
export async function withRoomForFiles<Result>(
  conversation: Conversation,
  readContext: ReadContext,
  work: (readContext: ReadContext) => Promise<Result>,
): Promise<Result> {
  let held = inUnits(estimateFor(conversation))
  if (held === 0) return work(readContext)
  await room.acquire(held)
  let hasEnded = false

  /** What is read already must be held, so the room may go below zero. */
  function hold(units: number): void {
    room.setValue(room.getValue() + held - units)
    held = units
  }

  try {
    return await work(async (...args) => {
      const material = await readContext(...args)
      if (!hasEnded) hold(inUnits(sizeOf(material)))
      return material
    })
  } finally {
    hasEnded = true
    hold(0)
  }
}
