import { Post } from '../triage/posts.ts'

// Only the last block counts, and never a quoted or indented line. YouTrack's editor may save it with CRLF.
const MARKER = /(?:^|\n[ \t\r]*\n)\[\/\/\]: # \(issue-triage:v1:([a-z]+):([\w-]*)\)\s*$/

/** A link reference definition, which Markdown renders as nothing. */
export function markerOf({ kind, ...fields }: Post): string {
  return `[//]: # (issue-triage:v1:${kind}:${Buffer.from(JSON.stringify(fields)).toString('base64url')})`
}

export function readMarker(text: string): Post | undefined {
  const [, kind, fields = ''] = MARKER.exec(text) ?? []
  if (!kind) return undefined
  try {
    return Post.safeParse({ ...JSON.parse(Buffer.from(fields, 'base64url').toString()), kind }).data
  } catch {
    return undefined
  }
}

/** A reply may quote a marker, whole or cut. It means nothing to a reader. */
export const withoutMarkers = (text: string): string => text.replace(/\\?\[\/\/\\?\]: \\?# \\?\(issue-triage:\S*/g, '')
