import type { z } from 'zod'
import { type Account, type Comment, type Issue, type IssueHead, sourceIds } from '../triage/index.ts'
import { readMarker, withoutMarkers } from './comments/marker.ts'
import { renderBody } from './comments/render.ts'
import type { CommentJson, HeadJson, IssueJson } from './schemas.ts'
import { priorityRankIn, toFields, toTextFields, usersIn } from './to-fields.ts'
import { toLinks } from './to-links.ts'

type RawComment = z.output<typeof CommentJson>
type RawIssue = z.output<typeof IssueJson>

/** People's text as the rules and the model get it. A pasted link to a file opens it for anyone with its signature. */
export const tidyText = (text: string): string =>
  withoutMarkers(text)
    .replace(/\r\n?/g, '\n')
    .replace(/(\/api\/files\/[\w-]+\?[^\s)]{0,200}?sign=)[^\s&)]+/g, '$1…')

export function toHead(raw: z.output<typeof HeadJson>, assigneeField: string): IssueHead {
  return {
    id: raw.id,
    key: raw.idReadable,
    created: raw.created,
    updated: raw.updated,
    resolved: typeof raw.resolved === 'number',
    draft: raw.isDraft,
    restricted: !raw.visibility,
    project: raw.project,
    assignees: usersIn(raw.customFields, assigneeField).map(({ login }) => login),
    priorityRank: priorityRankIn(raw.customFields),
    fields: toFields(raw.customFields),
    tags: raw.tags,
  }
}

function toComment(raw: RawComment): Comment {
  const [post, text, author] = [readMarker(raw.text), tidyText(raw.text), raw.author?.login ?? null]
  return {
    id: raw.id,
    author,
    text,
    created: raw.created,
    updated: raw.updated ?? raw.created,
    reactions: raw.reactions.map(({ id, reaction, author }) => ({ id, name: reaction, author: author?.login ?? null })),
    post,
    hasOtherText: () => post !== undefined && text.trim() !== tidyText(renderBody(post, author ?? '')),
    restricted: !raw.visibility,
  }
}

/** The issue's files, each once, with whether it is deleted and whether all its readers may see it. */
function filesOf(raw: RawIssue, thread: RawComment[]) {
  const homes = new Map(thread.flatMap((comment) => comment.attachments.map(({ id }) => [id, comment] as const)))
  const comments = new Map(thread.map((comment) => [comment.id, comment]))
  const listed = [...raw.attachments, ...thread.flatMap(({ attachments }) => attachments)]
  return [...new Map(listed.map((file) => [file.id, file])).values()].map((file) => {
    const home = homes.get(file.id) ?? (file.comment && comments.get(file.comment.id))
    return {
      file,
      isDeleted: file.removed || file.draft || home?.deleted === true,
      // A file whose comment the bot cannot see is restricted with it.
      isOpen: file.visibility && (home ? home.visibility : !file.comment),
    }
  })
}

function accountsIn(raw: RawIssue, thread: RawComment[], assigneeField: string): Account[] {
  const authors = thread.flatMap(({ author, reactions }) => [author, ...reactions.map((reaction) => reaction.author)])
  const all = [raw.reporter, raw.project.leader, ...usersIn(raw.customFields, assigneeField), ...authors]
  return [...new Map(all.flatMap((account) => (account ? [[account.id, account] as const] : []))).values()]
}

/** Sets apart what is deleted or restricted: the model's output is visible to all, so its input must be too. */
export function toIssue(raw: RawIssue, thread: RawComment[], assigneeField: string, readAt: number): Issue {
  const comments = thread.filter(({ deleted }) => !deleted).map(toComment)
  const restrictedComments = comments.filter(({ restricted }) => restricted)
  const files = filesOf(raw, thread)
  const present = files.filter(({ isDeleted }) => !isDeleted)
  const restrictedFiles = present.filter(({ isOpen }) => !isOpen).map(({ file }) => file)
  const links = toLinks(raw)
  return {
    ...toHead(raw, assigneeField),
    summary: raw.summary,
    description: tidyText(raw.description),
    textFields: toTextFields(raw.customFields).map(({ name, text }) => ({ name, text: tidyText(text) })),
    reporter: raw.reporter?.login ?? null,
    comments: comments.flatMap((comment) => {
      if (!comment.restricted) return comment
      return comment.post ? { ...comment, text: '' } : []
    }),
    attachments: present.flatMap(({ file, isOpen }) => (isOpen ? { ...file, author: file.author?.login ?? null } : [])),
    links,
    accounts: accountsIn(raw, thread, assigneeField),
    restrictedComments,
    restrictedSources: restrictedFiles.flatMap(({ id }) => [id, sourceIds.image(id)]),
    deletedIds: [
      ...thread.filter(({ deleted }) => deleted).map(({ id }) => id),
      ...files.filter(({ isDeleted }) => isDeleted).map(({ file }) => file.id),
    ],
    leftOut: restrictedComments.length + restrictedFiles.length + links.filter(({ isReadable }) => !isReadable).length,
    readAt,
  }
}
