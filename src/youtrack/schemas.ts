// Each `fields=` list stands beside the schema of its reply. A key that permissions hide is absent, not null.
import { z } from 'zod'

const text = z
  .string()
  .nullish()
  .transform((value) => value ?? '')
const flag = z.boolean().nullish().transform(Boolean)
const listOf = <Row extends z.ZodType>(row: Row) =>
  z
    .array(row)
    .nullish()
    .transform((rows) => rows ?? [])
const login = z
  .object({ login: z.string().nullish() })
  .nullish()
  .transform((user) => user?.login ?? null)

const VISIBILITY_FIELDS = 'visibility($type)'
/** An absent visibility is taken as limited. */
const isOpen = z
  .object({ $type: z.string() })
  .nullish()
  .transform((visibility) => visibility?.$type === 'UnlimitedVisibility')

export const Entity = z.object({ id: z.string() })

export const ME_FIELDS = 'id,login,guest'
export const Me = z.object({ login: z.string(), guest: flag })

export const TAG_FIELDS = 'id,name'
export const Tag = z.object({ id: z.string(), name: text })

export const PROJECT_FIELDS = 'id,shortName,description,leader(login),plugins(helpDeskSettings(enabled))'
export const ProjectJson = z
  .object({
    id: z.string(),
    shortName: z.string(),
    description: text,
    leader: login,
    plugins: z.object({ helpDeskSettings: z.object({ enabled: flag }).nullish() }).nullish(),
  })
  .transform(({ id, shortName, description, leader, plugins }) => ({
    id,
    key: shortName,
    description,
    lead: leader,
    helpdesk: plugins?.helpDeskSettings?.enabled ?? false,
  }))

const ATTACHMENT_FIELDS = `id,name,mimeType,size,url,created,removed,draft,author(login),comment(id),${VISIBILITY_FIELDS}`
const AttachmentJson = z.object({
  id: z.string(),
  name: text,
  mimeType: z.string().nullable().default(null),
  size: z.number().default(0),
  url: z.string().nullable().default(null),
  created: z.number().default(0),
  removed: flag,
  draft: flag,
  author: login,
  comment: Entity.nullish(),
  visibility: isOpen,
})

export const COMMENT_FIELDS = `id,text,created,updated,deleted,author(login),attachments(${ATTACHMENT_FIELDS}),${VISIBILITY_FIELDS}`
export const CommentJson = z.object({
  id: z.string(),
  text,
  created: z.number(),
  updated: z.number().nullish(),
  deleted: flag,
  author: login,
  attachments: listOf(AttachmentJson),
  visibility: isOpen,
})

export const RELATED_FIELDS = `id,idReadable,summary,description,project(shortName),${VISIBILITY_FIELDS}`
export const RelatedJson = z.object({
  id: z.string(),
  idReadable: text,
  summary: text,
  description: text,
  project: z.object({ shortName: text }).nullish(),
  visibility: isOpen,
})

export const HEAD_FIELDS = `id,idReadable,updated,resolved,isDraft,project(${PROJECT_FIELDS}),customFields(name,value(login)),tags(${TAG_FIELDS})`
export const HeadJson = z.object({
  id: z.string(),
  idReadable: z.string(),
  updated: z.number(),
  resolved: z.number().nullish(),
  isDraft: flag,
  project: ProjectJson,
  customFields: listOf(z.object({ name: text, value: z.unknown().optional() })),
  tags: listOf(Tag),
})

export const ISSUE_FIELDS = `${HEAD_FIELDS},summary,description,reporter(login),attachments(${ATTACHMENT_FIELDS}),parent(issues(${RELATED_FIELDS}))`
export const IssueJson = HeadJson.extend({
  summary: text,
  description: text,
  reporter: login,
  attachments: listOf(AttachmentJson),
  parent: z.object({ issues: listOf(RelatedJson) }).nullish(),
})

/** A field's value may be one user, several, or something else altogether. */
export const loginsIn = (value: unknown): string[] => [value].flat().flatMap((user) => login.safeParse(user).data ?? [])
