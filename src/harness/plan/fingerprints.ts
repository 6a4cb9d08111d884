import { createHash } from 'node:crypto'
import { existsSync } from 'node:fs'
import { readText } from '../../lib/files.ts'
import { FILES, type Plan, type PlanFolder } from './folder.ts'
import type { Fingerprints } from './task-file.ts'

const LENGTH = 12

/** Tells whether a text has changed, with no copy of it. */
export const fingerprint = (text: string): string =>
  createHash('sha256').update(text.replace(/\r\n?/g, '\n').trim()).digest('hex').slice(0, LENGTH)

/** The fingerprint of the text that a plan was made from. A plan with none on its board may keep the text itself. */
export function requestFingerprint(folder: PlanFolder, { fingerprints }: Plan): Fingerprints['request'] {
  const copy = folder.path(FILES.request)
  return fingerprints.request ?? (existsSync(copy) ? fingerprint(readText(copy)) : undefined)
}
