import { randomUUID } from 'node:crypto'
import {
  type FieldSettings,
  type FieldValue,
  hasValues,
  isResolvedState,
  type SandboxField,
  STOCK_FIELDS,
  typeFor,
} from './custom-fields.ts'
import type {
  SandboxArticle,
  SandboxAttachment,
  SandboxComment,
  SandboxIssue,
  SandboxProject,
  SandboxTag,
  SandboxUser,
} from './entities.ts'
import { LINKS, type LinkPhrase } from './link-types.ts'
import { createSimilarSearch } from './similar.ts'

export const BOT = 'triage-bot'
export const ADMIN = 'admin'
const STATUS_TAGS = ['triage: waiting', 'triage: blocked', 'triage: ready', 'triage: failed']

/** The first number of a database id says what kind of entity it names. */
const ID_PREFIX = {
  project: 0,
  user: 1,
  issue: 2,
  comment: 4,
  tag: 6,
  attachment: 8,
  reaction: 9,
  article: 177,
} as const

type Editable = 'summary' | 'description' | 'assignee' | 'resolved' | 'restricted'
type Presettable = Editable | 'project' | 'reporter' | 'draft' | 'created' | 'updated' | 'fields'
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

  const users = new Map<string, SandboxUser>()
  const projects = new Map<string, SandboxProject>()
  const issues = new Map<string, SandboxIssue>()
  /** Holds the keys from before a move too. */
  const issuesByKey = new Map<string, SandboxIssue>()
  const files = new Map<string, SandboxAttachment>()
  const tags: SandboxTag[] = []
  const articles: SandboxArticle[] = []

  /** Creates the account, or changes it. */
  function user(login: string, settings: Partial<Pick<SandboxUser, 'guest' | 'banned'>> = {}): SandboxUser {
    const account = users.get(login) ?? { id: nextId('user'), login, guest: login === 'guest', banned: false }
    users.set(login, Object.assign(account, defined(settings)))
    return account
  }

  /** The account keeps its id, and all that it did goes by the new login. Mentions in texts stay as they were typed. */
  function renameUser(from: string, to: string): void {
    users.set(to, { ...user(from), login: to })
    users.delete(from)
    const renamed = (login: string) => (login === from ? to : login)
    for (const tag of tags) tag.owner = renamed(tag.owner)
    for (const entry of projects.values()) {
      entry.lead = renamed(entry.lead)
      entry.team &&= entry.team.map(renamed)
    }
    for (const issue of issues.values()) {
      issue.reporter = renamed(issue.reporter)
      issue.assignee &&= Array.isArray(issue.assignee) ? issue.assignee.map(renamed) : renamed(issue.assignee)
      const reactions = issue.comments.flatMap((entry) => entry.reactions ?? [])
      for (const work of [...issue.comments, ...issue.attachments, ...reactions]) work.author &&= renamed(work.author)
    }
  }

  /** An account exists from the first time that its login is used. */
  function addUsers(...logins: (string | string[] | null)[]): void {
    for (const login of logins.flat()) {
      if (login !== null) user(login)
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
  function project(
    key: string,
    settings: Partial<Pick<SandboxProject, 'description' | 'lead' | 'helpdesk' | 'team'>> = {},
  ) {
    const entry = projects.get(key) ?? {
      id: nextId('project'),
      key,
      description: null,
      lead: 'lee',
      helpdesk: false,
      team: null,
      fields: Object.entries(STOCK_FIELDS).map(([name, stock], index) => newField(index, name, stock)),
      lastNumber: 0,
      lastArticleNumber: 0,
    }
    projects.set(key, Object.assign(entry, defined(settings)))
    addUsers(entry.lead, entry.team)
    return entry
  }

  /** Adds a custom field to the project, or changes it. */
  function field(projectKey: string, name: string, settings: FieldSettings = {}): SandboxField {
    const { fields } = project(projectKey)
    const known = fields.find((one) => one.name === name)
    if (known) return Object.assign(known, defined(settings))
    const added = newField(fields.length, name, settings)
    fields.push(added)
    return added
  }

  /** A field or value that the project lacks is added to it. */
  function storeField(issue: SandboxIssue, name: string, value: FieldValue, settings: FieldSettings = {}): void {
    const isNew = !project(issue.project).fields.some((one) => one.name === name)
    const target = field(issue.project, name, isNew ? { type: typeFor(value), ...settings } : settings)
    if (hasValues(target)) target.values = [...new Set([...target.values, ...[value ?? []].flat().map(String)])]
    if (target.type === 'state') issue.resolved = isResolvedState(value)
    issue.fields[name] = value
  }

  function setField(
    issue: SandboxIssue,
    name: string,
    value: FieldValue,
    { by = issue.reporter, ...settings }: FieldSettings & { by?: string } = {},
  ): void {
    storeField(issue, name, value, settings)
    touch(issue, by)
  }

  /** Undefined for a field that the issue does not carry. */
  function fieldOf(issue: SandboxIssue, name: string): FieldValue | undefined {
    if (name === 'Assignee') return issue.assignee
    if (name === 'State') return issue.fields.State ?? (issue.resolved ? 'Fixed' : 'Open')
    return issue.fields[name]
  }

  function linkedIds(issue: SandboxIssue, phrase: LinkPhrase): string[] {
    if (phrase === 'subtask of') return issue.parent === null ? [] : [issue.parent]
    return issue.links[phrase] ?? []
  }

  function storeLink(issue: SandboxIssue, phrase: LinkPhrase, other: SandboxIssue, isLinked: boolean): void {
    const ends = [
      [issue, phrase, other],
      [other, LINKS[phrase].opposite, issue],
    ] as const
    for (const [from, by, to] of ends) {
      const rest = linkedIds(from, by).filter((id) => id !== to.id)
      const ids = isLinked ? [...rest, to.id] : rest
      if (by === 'subtask of') from.parent = ids.at(-1) ?? null
      else from.links[by] = ids
    }
  }

  const changeLink = (isLinked: boolean) => (issue: SandboxIssue, phrase: LinkPhrase, other: SandboxIssue) => {
    storeLink(issue, phrase, other, isLinked)
    for (const end of [issue, other]) touch(end, issue.reporter)
  }

  const nextKey = (projectKey: string) => `${projectKey}-${++project(projectKey).lastNumber}`

  function createIssue({ project = 'DEMO', parent, created = now(), fields = {}, ...presets }: NewIssue): SandboxIssue {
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
      parent: null,
      links: {},
      fields: {},
      created,
      updated: created,
      comments: [],
      attachments: [],
      tags: [],
      ...defined(presets),
    }
    addUsers(issue.reporter, issue.assignee)
    if (parent) storeLink(issue, 'subtask of', parent, true)
    for (const [name, value] of Object.entries(fields)) storeField(issue, name, value)
    issues.set(issue.id, issue)
    issuesByKey.set(issue.key.toUpperCase(), issue)
    return issue
  }

  function edit(issue: SandboxIssue, changes: Partial<Pick<SandboxIssue, Editable>>): void {
    if (changes.resolved === !issue.resolved) delete issue.fields.State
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

  /** As in YouTrack, a reaction fires no workflow rule, and does not move the issue's `updated`. */
  function react(target: SandboxComment, author: string, reaction: string): void {
    addUsers(author)
    unreact(target, author, reaction)
    target.reactions?.push({ id: nextId('reaction'), author, reaction })
  }

  function unreact(target: SandboxComment, author: string, reaction: string): void {
    target.reactions = (target.reactions ?? []).filter((one) => one.author !== author || one.reaction !== reaction)
  }

  function article({ project: projectKey = 'DEMO', ...presets }: Partial<SandboxArticle> = {}): SandboxArticle {
    const added = {
      id: nextId('article'),
      key: `${projectKey}-A-${++project(projectKey).lastArticleNumber}`,
      project: projectKey,
      summary: 'Article',
      content: null,
      restricted: false,
      parent: null,
      attachments: [],
      updated: now(),
      ...defined(presets),
    }
    articles.push(added)
    return added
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
  const findUser = (id: string) => [...users.values()].find((account) => [account.id, account.login].includes(id))
  const findArticle = (id: string) => articles.find((entry) => [entry.id, entry.key].includes(id.toUpperCase()))
  const tagsSeenBy = (login: string) => tags.filter((tag) => tag.shared || tag.owner === login)

  addUsers(BOT, ADMIN)
  project('DEMO')
  for (const name of STATUS_TAGS) addTag(name, ADMIN, true)

  return {
    users,
    projects,
    issues,
    files,
    tags,
    findIssue,
    findProject,
    findUser,
    findArticle,
    linkedIds,
    similarTo: createSimilarSearch(issues),
    tagsSeenBy,
    addUsers,
    addTag,
    touch,
    actions: {
      user,
      renameUser,
      project,
      field,
      createIssue,
      edit,
      setField,
      fieldOf,
      link: changeLink(true),
      unlink: changeLink(false),
      move,
      comment,
      editComment,
      deleteComment,
      react,
      unreact,
      attach,
      article,
    },
  }
}

const newField = (index: number, name: string, settings: FieldSettings): SandboxField => ({
  id: `5-${index}`,
  name,
  localizedName: null,
  type: 'text',
  isPublic: true,
  values: [],
  translations: {},
  transitions: null,
  ...defined(settings),
})

/** An option given as `undefined` must not overwrite a default. */
const defined = <Fields extends object>(fields: Fields): Fields =>
  Object.fromEntries(Object.entries(fields).filter(([, value]) => value !== undefined)) as Fields
