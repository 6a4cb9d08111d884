import { Post } from '../../triage/index.ts'

// A block of its own, never quoted or indented. Someone may have added text below it, or saved it with CRLF.
const MARKER = /\n[ \t\r]*\n\[\/\/\]: # \(issue-triage:v1:([a-z]+):([\w-]*)\)/g

/** A link reference definition, which Markdown renders as nothing. */
export function markerOf({ kind, ...fields }: Post): string {
  return `[//]: # (issue-triage:v1:${kind}:${Buffer.from(JSON.stringify(fields)).toString('base64url')})`
}

export function readMarker(text: string): Post | undefined {
  const [, kind, fields = ''] = [...text.matchAll(MARKER)].at(-1) ?? []
  if (!kind) return undefined
  try {
    return Post.safeParse({ ...JSON.parse(Buffer.from(fields, 'base64url').toString()), kind }).data
  } catch {
    return undefined
  }
}

/** A reply may quote a marker, whole or cut. It means nothing to a reader. */
export const withoutMarkers = (text: string): string => text.replace(/\\?\[\/\/\\?\]: \\?# \\?\(issue-triage:\S*/g, '')
