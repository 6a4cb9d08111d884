import type { z } from 'zod'
import type { Comment, Issue, IssueHead, RelatedIssue } from '../triage/index.ts'
import { readMarker, withoutMarkers } from './comments/marker.ts'
import { type CommentJson, type HeadJson, type IssueJson, loginsIn, type RelatedJson } from './schemas.ts'

type RawComment = z.output<typeof CommentJson>

/** A pasted link to a file opens it for anyone who has the signature. */
const tidy = (text: string) =>
  withoutMarkers(text)
    .replace(/\r\n?/g, '\n')
    .replace(/(\/api\/files\/[\w-]+\?[^\s)]{0,200}?sign=)[^\s&)]+/g, '$1…')

export function toHead(raw: z.output<typeof HeadJson>, assigneeField: string): IssueHead {
  const field = raw.customFields.find(({ name }) => name.toLowerCase() === assigneeField.toLowerCase())
  return {
    id: raw.id,
    key: raw.idReadable,
    updated: raw.updated,
    resolved: typeof raw.resolved === 'number',
    draft: raw.isDraft,
    project: raw.project,
    assignees: loginsIn(field?.value),
    tags: raw.tags,
  }
}

/** Only an issue that all readers of `project` may see can be shown to the model. */
export function toRelated(raw: z.output<typeof RelatedJson>, project: string): RelatedIssue | null {
  if (!raw.visibility || raw.project?.shortName !== project) return null
  return { key: raw.idReadable, summary: raw.summary, description: tidy(raw.description) }
}

function toComment({ id, author, text, created, updated, visibility }: RawComment): Comment[] {
  const post = readMarker(text)
  if (!visibility && !post) return []
  return [
    {
      id,
      author,
      text: visibility ? tidy(text) : '',
      created,
      updated: updated ?? created,
      post,
      restricted: !visibility,
    },
  ]
}

/** Drops what is deleted or restricted: the model's output is visible to all, so its input must be too. */
export function toIssue(raw: z.output<typeof IssueJson>, thread: RawComment[], assigneeField: string): Issue {
  const live = thread.filter(({ deleted }) => !deleted)
  const homes = new Map(thread.flatMap((comment) => comment.attachments.map(({ id }) => [id, comment] as const)))
  const comments = new Map(thread.map((comment) => [comment.id, comment]))
  const listed = [...raw.attachments, ...thread.flatMap(({ attachments }) => attachments)]
  const files = [...new Map(listed.map((file) => [file.id, file])).values()].flatMap((file) => {
    const home = homes.get(file.id) ?? (file.comment && comments.get(file.comment.id))
    if (file.removed || file.draft || home?.deleted) return []
    // A file whose comment the bot cannot see is restricted with it.
    return [{ file, open: file.visibility && (home ? home.visibility : !file.comment) }]
  })
  const parents = (raw.parent?.issues ?? []).map((parent) => toRelated(parent, raw.project.key))
  const shown = [...live.map(({ visibility }) => visibility), ...files.map(({ open }) => open), ...parents]
  return {
    ...toHead(raw, assigneeField),
    summary: raw.summary,
    description: tidy(raw.description),
    reporter: raw.reporter,
    comments: live.flatMap(toComment),
    attachments: files.flatMap(({ file, open }) => (open ? file : [])),
    parent: parents[0] ?? null,
    leftOut: shown.filter((open) => !open).length,
  }
}
