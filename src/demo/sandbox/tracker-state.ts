import { randomUUID } from 'node:crypto'

export const BOT = 'triage-bot'
const ADMIN = 'admin'
const STATUS_TAGS = ['triage: waiting', 'triage: blocked', 'triage: ready', 'triage: failed']

/** The first number of a database id says what kind of entity it names. */
const ID_PREFIX = { project: 0, user: 1, issue: 2, comment: 4, tag: 6, attachment: 8 } as const

export interface SandboxProject {
  id: string
  key: string
  description: string | null
  lead: string
  helpdesk: boolean
  lastNumber: number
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
  /** Database ids. */
  parent: string | null
  subtasks: string[]
  created: number
  updated: number
  comments: SandboxComment[]
  attachments: SandboxAttachment[]
  tags: string[]
}

type Editable = 'summary' | 'description' | 'assignee' | 'resolved'
type Presettable = Editable | 'project' | 'reporter' | 'restricted' | 'draft' | 'created' | 'updated'
export type NewIssue = Partial<Pick<SandboxIssue, Presettable>> & { summary: string; parent?: SandboxIssue }

export type TrackerState = ReturnType<typeof createState>

/** What the tracker holds, and the changes that people and the REST routes make to it. */
export function createState(onChange: (issue: SandboxIssue, byLogin: string | null) => void) {
  let lastId = 0
  let lastTime = 0
  const nextId = (kind: keyof typeof ID_PREFIX) => `${ID_PREFIX[kind]}-${++lastId}`
  const now = () => {
    lastTime = Math.max(Date.now(), lastTime + 1)
    return lastTime
  }

  const userIds = new Map<string, string>()
  const projects = new Map<string, SandboxProject>()
  const issues = new Map<string, SandboxIssue>()
  /** Holds the keys from before a move too. */
  const issuesByKey = new Map<string, SandboxIssue>()
  const files = new Map<string, SandboxAttachment>()
  const tags: SandboxTag[] = []

  /** An account exists from the first time that its login is used. */
  function addUsers(...logins: (string | string[] | null)[]): void {
    for (const login of logins.flat()) {
      if (login !== null && !userIds.has(login)) userIds.set(login, nextId('user'))
    }
  }

  function touch(issue: SandboxIssue, byLogin: string | null, at = now()): void {
    issue.updated = Math.max(issue.updated, at)
    onChange(issue, byLogin)
  }

  function addTag(name: string, owner: string, shared: boolean): SandboxTag {
    const tag = { id: nextId('tag'), name, owner, shared }
    tags.push(tag)
    return tag
  }

  /** Creates the project, or changes its settings. */
  function project(key: string, settings: Partial<Pick<SandboxProject, 'description' | 'lead' | 'helpdesk'>> = {}) {
    const entry = projects.get(key) ?? {
      id: nextId('project'),
      key,
      description: null,
      lead: 'lee',
      helpdesk: false,
      lastNumber: 0,
    }
    projects.set(key, Object.assign(entry, defined(settings)))
    addUsers(entry.lead)
    return entry
  }

  const nextKey = (projectKey: string) => `${projectKey}-${++project(projectKey).lastNumber}`

  function createIssue({ project = 'DEMO', parent, created = now(), ...fields }: NewIssue): SandboxIssue {
    const issue: SandboxIssue = {
      id: nextId('issue'),
      key: nextKey(project),
      project,
      description: null,
      reporter: 'ann',
      assignee: BOT,
      resolved: false,
      restricted: false,
      draft: false,
      parent: parent?.id ?? null,
      subtasks: [],
      created,
      updated: created,
      comments: [],
      attachments: [],
      tags: [],
      ...defined(fields),
    }
    addUsers(issue.reporter, issue.assignee)
    parent?.subtasks.push(issue.id)
    issues.set(issue.id, issue)
    issuesByKey.set(issue.key.toUpperCase(), issue)
    return issue
  }

  function edit(issue: SandboxIssue, changes: Partial<Pick<SandboxIssue, Editable>>): void {
    Object.assign(issue, defined(changes))
    addUsers(issue.assignee)
    touch(issue, issue.reporter)
  }

  function move(issue: SandboxIssue, projectKey: string): void {
    issue.project = projectKey
    issue.key = nextKey(projectKey)
    issuesByKey.set(issue.key.toUpperCase(), issue)
    touch(issue, issue.reporter)
  }

  function comment(
    issue: SandboxIssue,
    author: string | null,
    text: string,
    { restricted = false, created = now() }: { restricted?: boolean; created?: number } = {},
  ): SandboxComment {
    const added = { id: nextId('comment'), author, text, created, updated: null, deleted: false, restricted }
    addUsers(author)
    issue.comments.push(added)
    touch(issue, author, created)
    return added
  }

  function editComment(issue: SandboxIssue, target: SandboxComment, text: string): void {
    target.text = text
    target.updated = now()
    touch(issue, target.author, target.updated)
  }

  function deleteComment(issue: SandboxIssue, target: SandboxComment, { hard = false, by = issue.reporter } = {}) {
    target.deleted = true
    if (hard) {
      issue.comments = issue.comments.filter(({ id }) => id !== target.id)
      for (const file of issue.attachments) file.removed ||= file.comment === target.id
    }
    touch(issue, by)
  }

  function attach(
    issue: SandboxIssue,
    name: string,
    mimeType: string | null,
    bytes: Uint8Array | string,
    options: { comment?: SandboxComment; restricted?: boolean; author?: string } = {},
  ): SandboxAttachment {
    const file = {
      id: nextId('attachment'),
      name,
      mimeType,
      bytes: typeof bytes === 'string' ? Buffer.from(bytes) : bytes,
      author: options.author ?? options.comment?.author ?? issue.reporter,
      comment: options.comment?.id ?? null,
      created: now(),
      removed: false,
      restricted: options.restricted ?? false,
      // Real signatures can hold a line break, which a client must not re-encode.
      sign: `${randomUUID()}\r\n`,
    }
    addUsers(file.author)
    issue.attachments.push(file)
    files.set(file.id, file)
    touch(issue, file.author, file.created)
    return file
  }

  const findIssue = (id: string) => issues.get(id) ?? issuesByKey.get(id.toUpperCase())
  const findProject = (id: string) =>
    [...projects.values()].find((entry) => entry.id === id || entry.key.toUpperCase() === id.toUpperCase())
  const tagsSeenBy = (login: string) => tags.filter((tag) => tag.shared || tag.owner === login)

  addUsers(BOT, ADMIN)
  project('DEMO')
  for (const name of STATUS_TAGS) addTag(name, ADMIN, true)

  return {
    userIds,
    projects,
    issues,
    files,
    tags,
    findIssue,
    findProject,
    tagsSeenBy,
    addUsers,
    addTag,
    touch,
    actions: { project, createIssue, edit, move, comment, editComment, deleteComment, attach },
  }
}

/** An option given as `undefined` must not overwrite a default. */
const defined = <Fields extends object>(fields: Fields): Fields =>
  Object.fromEntries(Object.entries(fields).filter(([, value]) => value !== undefined)) as Fields
