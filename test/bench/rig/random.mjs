import { createHash } from 'node:crypto'

/** A repeatable stream of numbers from 0 up to 1. */
export function seeded(...seed) {
  let count = 0
  const next = () => createHash('sha256').update(`${seed}:${count++}`).digest().readUInt32BE() / 2 ** 32
  return Object.assign(next, { pick: (choices) => choices[Math.floor(next() * choices.length)] })
}
