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

export const USER_FIELDS = 'id,login,fullName,guest,banned'
export const UserJson = z.object({
  id: z.string(),
  login: z.string(),
  fullName: z.string().nullable().default(null),
  guest: flag,
  banned: flag,
})
/** Permissions may hide a user altogether, or all of it but the id. */
const user = UserJson.nullable().catch(null)

const VISIBILITY_FIELDS = 'visibility($type)'
/** An absent visibility is taken as limited. */
const isOpen = z
  .object({ $type: z.string() })
  .nullish()
  .transform((visibility) => visibility?.$type === 'UnlimitedVisibility')

export const Entity = z.object({ id: z.string() })

export const TAG_FIELDS = 'id,name'
export const Tag = z.object({ id: z.string(), name: text })

export const PROJECT_FIELDS = `id,shortName,description,leader(${USER_FIELDS}),plugins(helpDeskSettings(enabled))`
export const ProjectJson = z
  .object({
    id: z.string(),
    shortName: z.string(),
    description: text,
    leader: user,
    plugins: z.object({ helpDeskSettings: z.object({ enabled: flag }).nullish() }).nullish(),
  })
  .transform(({ id, shortName, description, leader, plugins }) => ({
    id,
    key: shortName,
    description,
    lead: leader?.login ?? null,
    leader,
    helpdesk: plugins?.helpDeskSettings?.enabled ?? false,
  }))

const ATTACHMENT_FIELDS = `id,name,mimeType,size,url,created,removed,draft,author(${USER_FIELDS}),comment(id),${VISIBILITY_FIELDS}`
const AttachmentJson = z.object({
  id: z.string(),
  name: text,
  mimeType: z.string().nullable().default(null),
  size: z.number().default(0),
  url: z.string().nullable().default(null),
  created: z.number().default(0),
  removed: flag,
  draft: flag,
  author: user,
  comment: Entity.nullish(),
  visibility: isOpen,
})

export const COMMENT_FIELDS = `id,text,created,updated,deleted,author(${USER_FIELDS}),reactions(id,reaction,author(${USER_FIELDS})),attachments(${ATTACHMENT_FIELDS}),${VISIBILITY_FIELDS}`
export const CommentJson = z.object({
  id: z.string(),
  text,
  created: z.number(),
  updated: z.number().nullish(),
  deleted: flag,
  author: user,
  reactions: listOf(z.object({ id: z.string(), reaction: text, author: user })),
  attachments: listOf(AttachmentJson),
  visibility: isOpen,
})

const LINKED_FIELDS = `id,idReadable,resolved,project(shortName),${VISIBILITY_FIELDS}`
const LinkedJson = z.object({
  id: z.string(),
  idReadable: text,
  resolved: z.number().nullish(),
  project: z.object({ shortName: text }).nullish(),
  visibility: isOpen,
})

const LINK_FIELDS = `direction,linkType(name,sourceToTarget,targetToSource),issues(${LINKED_FIELDS})`
export const LinkJson = z.object({
  direction: text,
  linkType: z.object({ name: text, sourceToTarget: text, targetToSource: text }).nullish(),
  issues: listOf(LinkedJson),
})

const FIELD_FIELDS = `$type,name,value(${USER_FIELDS},name,localizedName,ordinal,text,presentation),projectCustomField(isPublic,field(localizedName,fieldType(id)))`
export const FieldJson = z.object({
  $type: text,
  name: text,
  /** Null, a string, a number, an object or a list of objects. */
  value: z.unknown().optional(),
  projectCustomField: z
    .object({
      isPublic: flag,
      field: z.object({ localizedName: z.string().nullish(), fieldType: z.object({ id: text }).nullish() }).nullish(),
    })
    .nullish(),
})

export const FieldValueJson = z.object({
  name: z.string().nullish(),
  localizedName: z.string().nullish(),
  login: z.string().nullish(),
  presentation: z.string().nullish(),
  text: z.string().nullish(),
  ordinal: z.number().nullish(),
})

export const HEAD_FIELDS = `id,idReadable,created,updated,resolved,isDraft,${VISIBILITY_FIELDS},project(${PROJECT_FIELDS}),customFields(${FIELD_FIELDS}),tags(${TAG_FIELDS})`
export const HeadJson = z.object({
  id: z.string(),
  idReadable: z.string(),
  created: z.number(),
  updated: z.number(),
  resolved: z.number().nullish(),
  isDraft: flag,
  visibility: isOpen,
  project: ProjectJson,
  customFields: listOf(FieldJson),
  tags: listOf(Tag),
})

export const ISSUE_FIELDS = `${HEAD_FIELDS},summary,description,reporter(${USER_FIELDS}),attachments(${ATTACHMENT_FIELDS}),links(${LINK_FIELDS}),parent(issues(${LINKED_FIELDS}))`
export const IssueJson = HeadJson.extend({
  summary: text,
  description: text,
  reporter: user,
  attachments: listOf(AttachmentJson),
  links: listOf(LinkJson),
  /** The parent is among the links too, but only here is it known whatever its link type is called. */
  parent: z.object({ issues: listOf(LinkedJson) }).nullish(),
})
