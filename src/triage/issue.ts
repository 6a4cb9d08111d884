import type { Post } from './posts.ts'

export interface Account {
  id: string
  login: string
  fullName: string | null
  guest: boolean
  banned: boolean
  /** The login by which the config names the account, if it has been renamed since. */
  formerLogin?: string
}

export interface Reaction {
  id: string
  /** Such as `two` or `thumbs-up`. */
  name: string
  author: string | null
}

export interface Comment {
  id: string
  author: string | null
  /** Without its marker. */
  text: string
  created: number
  /** When it was last written: its creation, or its latest edit. */
  updated: number
  reactions?: Reaction[]
  /** What its marker says. Anyone can type a marker, so this counts only if the author is one of ours. */
  post?: Post | undefined
  /** Whether a comment with a marker says more than the bot would have written for that marker. It is slow. */
  hasOtherText?: () => boolean
  /** Whether only some readers of the issue may see it. */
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

/** A custom field other than a text field. A name or a value has several spellings when it is translated. */
export interface Field {
  names: string[]
  values: string[][]
  isPublic: boolean
}

/** What a search returns: enough to tell whether an issue is ours to look at. */
export interface IssueHead {
  /** The database id, which survives a move. */
  id: string
  /** The readable id, such as DEMO-7. */
  key: string
  created: number
  updated: number
  resolved: boolean
  draft: boolean
  restricted: boolean
  project: Project
  assignees: string[]
  /** The place of its `Priority` among the field's values; 0 is the most urgent. */
  priorityRank: number | null
  fields: Field[]
  tags: { id: string; name: string }[]
}

export interface Link {
  kind: 'parent' | 'dependsOn' | 'duplicates' | 'other'
  /** As the tracker words it, such as "relates to". */
  phrase: string
  id: string
  key: string
  resolved: boolean
  /** False for a restricted issue or one in another project, of which nothing but the id may be shown. */
  isReadable: boolean
}

/** An issue, less what is deleted. What is restricted stands apart, and its words must go nowhere. */
export interface Issue extends IssueHead {
  summary: string
  description: string
  /** The public text fields, the empty ones too. */
  textFields: { name: string; text: string }[]
  reporter: string | null
  /** Oldest first. A restricted comment is here only if it has a marker, and then without its text. */
  comments: Comment[]
  attachments: Attachment[]
  links: Link[]
  /** The accounts that the issue shows, and those of the team. */
  accounts: Account[]
  /** Read only for a `stop`, and to tell whether the bot has repeated their words. */
  restrictedComments: Comment[]
  /** Ids of restricted files, and of the issues, comments, articles and decisions elsewhere that the bot may no longer use. */
  restrictedSources: string[]
  /** Ids of the comments and files that the tracker lists as deleted. */
  deletedIds: string[]
  /** How many comments and files were dropped as restricted, and links as restricted or foreign. */
  leftOut: number
  readAt: number
}

interface Draft {
  summary: string
  description: string
  reporter?: string
  /** The key of the project whose notes and code apply. */
  project?: string | undefined
  /** The project's description. */
  team?: string | undefined
}

/** The id and key of an issue that is in no tracker. */
export const DRAFT_ID = 'draft'

/** An issue that is in no tracker, such as a Markdown file, as it would be once assigned to the bot. */
export function draftIssue(
  { summary, description, reporter = 'author', project, team = '' }: Draft,
  bot: string,
): Issue {
  return {
    id: DRAFT_ID,
    key: DRAFT_ID,
    summary,
    description,
    textFields: [],
    reporter,
    created: Number.MAX_SAFE_INTEGER,
    updated: 0,
    resolved: false,
    draft: false,
    restricted: false,
    project: { key: project?.toUpperCase() ?? NO_PROJECT, description: team, lead: null, helpdesk: false },
    assignees: [bot],
    priorityRank: null,
    fields: [],
    tags: [],
    comments: [],
    attachments: [],
    links: [],
    accounts: [],
    restrictedComments: [],
    restrictedSources: [],
    deletedIds: [],
    leftOut: 0,
    readAt: 0,
  }
}

/** The project key of a draft that is meant for no project in particular. No real key holds a space. */
export const NO_PROJECT = 'no project'

/** The issue's own text. Text fields count as the description does. */
export function bodyOf({ summary, description, textFields }: Issue): string {
  const fields = textFields.filter(({ text }) => text.trim()).map(({ name, text }) => `\n\n${name}:\n${text}`)
  return `${summary}\n${description}${fields.join('')}`
}
