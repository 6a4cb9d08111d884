/** A file's patch is cut at line ends into pieces of about this size. */
const PIECE_LENGTH = 4000
/** Each part is a model call. */
const MOST_PARTS = 12

export interface Patch {
  path: string
  text: string
}

type Fits = (diff: string) => Promise<boolean>

const textOf = (pieces: Patch[]) => pieces.map(({ text }) => text).join('\n')

/** Splits a diff into parts that each fit a call. A file with lines that are in no part is named as unreviewed. */
export async function splitToFit(patches: Patch[], fits: Fits): Promise<{ parts: string[]; unreviewed: string[] }> {
  if (await fits(textOf(patches))) return { parts: [textOf(patches)], unreviewed: [] }
  // The largest files go last. They are most often generated, and the first to be left out.
  let pieces = patches.toSorted((a, b) => a.text.length - b.text.length).flatMap(piecesOf)
  const parts: string[] = []
  const leftOut: Patch[] = []
  while (pieces.length && parts.length < MOST_PARTS) {
    const count = await mostThatFit(pieces, fits)
    if (count) parts.push(textOf(pieces.slice(0, count)))
    else leftOut.push(...pieces.slice(0, 1))
    pieces = pieces.slice(Math.max(count, 1))
  }
  return { parts, unreviewed: [...new Set([...leftOut, ...pieces].map(({ path }) => path))] }
}

function piecesOf({ path, text }: Patch): Patch[] {
  const pieces: Patch[] = []
  for (const line of text.split('\n')) {
    const last = pieces.at(-1)
    if (last && last.text.length + line.length < PIECE_LENGTH) last.text += `\n${line}`
    else pieces.push({ path, text: last ? `(${path}, continued)\n${line}` : line })
  }
  return pieces
}

/** Counting tokens is slow, so this doubles the count while it fits, and then halves the gap. */
async function mostThatFit(pieces: Patch[], fits: Fits): Promise<number> {
  let [fitting, tooMany] = [0, pieces.length + 1]
  while (tooMany - fitting > 1) {
    const count = Math.min(fitting * 2 + 1, Math.floor((fitting + tooMany) / 2))
    if (await fits(textOf(pieces.slice(0, count)))) fitting = count
    else tooMany = count
  }
  return fitting
}
