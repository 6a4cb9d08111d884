import { extname } from 'node:path'
import binaryExtensions from 'binary-extensions'
import { isSecretFile } from '../lib/secret-scan.ts'
import type { Attachment } from '../triage/index.ts'

export type Kind = 'image' | 'pdf' | 'office' | 'har' | 'text'

const BY_NAME: [Kind, RegExp][] = [
  ['image', /\.(png|apng|jpe?g|jfif|webp|gif|tiff?|avif|hei[cf]|bmp)$/i],
  ['pdf', /\.pdf$/i],
  ['office', /\.(doc|dot|xls|xlt|ppt|pps|pot)[xm]$/i],
  ['har', /\.har$/i],
]
const BY_TYPE: [Kind, RegExp][] = [
  ['image', /^image\//i],
  ['pdf', /\/pdf\b/i],
  ['office', /officedocument/i],
]
/** Pictures and documents that are stored as text, but whose content does not show in that text. */
const MARKUP = /\.(svg|eps|ps|rtf)$/i

/**
 * How to read a file, or nothing if it is not worth a download. The name comes first, since browsers guess the type
 * from it and often badly: a `.ts` file arrives as a video. Whatever is not known to be binary may be text.
 */
export function kindOf({ name, mimeType }: Pick<Attachment, 'name' | 'mimeType'>): Kind | undefined {
  const type = mimeType ?? ''
  const [kind] =
    BY_NAME.find(([, pattern]) => pattern.test(name)) ?? BY_TYPE.find(([, pattern]) => pattern.test(type)) ?? []
  if (MARKUP.test(name)) return undefined
  if (kind) return kind
  const isBinary = binaryExtensions.includes(extname(name).slice(1).toLowerCase()) && !type.startsWith('text/')
  return isBinary || isSecretFile(name) ? undefined : 'text'
}
