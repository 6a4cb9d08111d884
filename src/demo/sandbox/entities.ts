// What the sandbox tracker holds. People are named by their logins.
import type { FieldValue, SandboxField } from './custom-fields.ts'
import type { LinkPhrase } from './link-types.ts'

export interface SandboxUser {
  id: string
  login: string
  guest: boolean
  banned: boolean
}

export interface SandboxProject {
  id: string
  key: string
  description: string | null
  lead: string
  helpdesk: boolean
  /** Those who can be assigned an issue. Null stands for everybody. */
  team: string[] | null
  fields: SandboxField[]
  lastNumber: number
  lastArticleNumber: number
}

export interface SandboxTag {
  id: string
  name: string
  owner: string
  shared: boolean
}

export interface SandboxComment {
  id: string
  author: string | null
  text: string
  created: number
  updated: number | null
  deleted: boolean
  restricted: boolean
  reactions?: { id: string; author: string; reaction: string }[]
}

export interface SandboxAttachment {
  id: string
  name: string
  mimeType: string | null
  bytes: Uint8Array
  author: string
  /** The id of the comment that it came with. */
  comment: string | null
  created: number
  removed: boolean
  restricted: boolean
  sign: string
}

export interface SandboxIssue {
  id: string
  key: string
  project: string
  summary: string
  description: string | null
  reporter: string
  /** A list makes the Assignee field a multi-user one. */
  assignee: string | string[] | null
  resolved: boolean
  restricted: boolean
  draft: boolean
  /** The database id of the issue that it is a subtask of. */
  parent: string | null
  /** The database ids at the other end of all other links. */
  links: Partial<Record<LinkPhrase, string[]>>
  /** By field name. The Assignee is not here, and the State only once it has been set by name. */
  fields: Record<string, FieldValue>
  created: number
  updated: number
  comments: SandboxComment[]
  attachments: SandboxAttachment[]
  tags: string[]
}

export interface SandboxArticle {
  id: string
  key: string
  project: string
  summary: string
  content: string | null
  restricted: boolean
  parent: SandboxArticle | null
  attachments: { name: string; restricted?: boolean; removed?: boolean }[]
  updated: number
}
