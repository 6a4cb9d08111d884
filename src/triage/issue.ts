import type { Post } from './posts.ts'

export interface Comment {
  id: string
  author: string | null
  text: string
  created: number
  /** When it was last written: its creation, or its latest edit. */
  updated: number
  /** What its marker says. Anyone can type a marker, so this counts only if the author is one of ours. */
  post?: Post | undefined
  /** Such a comment is kept only for its marker, so that it is not posted again. Its words must go nowhere. */
  restricted?: boolean
}

export interface Attachment {
  id: string
  name: string
  mimeType: string | null
  size: number
  /** A signed link, and so a secret. */
  url: string | null
  author: string | null
  created: number
}

export interface Project {
  key: string
  description: string
  lead: string | null
  helpdesk: boolean
}

/** What a search returns: enough to tell whether an issue is ours to look at. */
export interface IssueHead {
  /** The database id, which survives a move. */
  id: string
  /** The readable id, such as DEMO-7. */
  key: string
  updated: number
  resolved: boolean
  draft: boolean
  project: Project
  assignees: string[]
  tags: { id: string; name: string }[]
}

export interface RelatedIssue {
  key: string
  summary: string
  description: string
}

/** An issue, less what is deleted or restricted. */
export interface Issue extends IssueHead {
  summary: string
  description: string
  reporter: string | null
  /** Oldest first. */
  comments: Comment[]
  attachments: Attachment[]
  parent: RelatedIssue | null
  /** How many comments, files and linked issues were dropped as restricted or foreign. */
  leftOut: number
}

interface Draft {
  summary: string
  description: string
  reporter?: string
  /** The project's description. */
  team?: string
}

/** An issue that is in no tracker, such as a Markdown file, as it would be once assigned to the bot. */
export const draftIssue = ({ summary, description, reporter = 'author', team = '' }: Draft, bot: string): Issue => ({
  id: '',
  key: '',
  summary,
  description,
  reporter,
  updated: 0,
  resolved: false,
  draft: false,
  project: { key: '', description: team, lead: null, helpdesk: false },
  assignees: [bot],
  tags: [],
  comments: [],
  attachments: [],
  parent: null,
  leftOut: 0,
})
