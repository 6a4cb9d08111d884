import { issueFieldJson, projectFieldJson } from './custom-fields.ts'
import type {
  SandboxArticle,
  SandboxAttachment,
  SandboxComment,
  SandboxIssue,
  SandboxProject,
  SandboxTag,
} from './entities.ts'
import type { Entity } from './fields.ts'
import { LINK_PHRASES, LINKS, type LinkPhrase } from './link-types.ts'
import { renderMarkdown } from './markdown.ts'
import type { TrackerState } from './tracker-state.ts'

export const CONTEXT_PATH = '/youtrack'

const ALL_USERS = { $type: 'AllUsersGroup', id: '3-0', name: 'All Users', allUsersGroup: true }
const STAFF = { $type: 'UserGroup', id: '3-1', name: 'Staff', allUsersGroup: false }

const LINK_ID_SUFFIX = { BOTH: '', OUTWARD: 's', INWARD: 't' }

const visibility = (restricted: boolean): Entity =>
  restricted
    ? { $type: 'LimitedVisibility', permittedGroups: [STAFF], permittedUsers: [] }
    : { $type: 'UnlimitedVisibility' }

export const fileUrl = ({ id, sign, created }: SandboxAttachment): string =>
  `${CONTEXT_PATH}/api/files/${id}?sign=${encodeURIComponent(sign)}&updated=${created}`

/** Turns the state into YouTrack's entities, as the given account sees them. */
export function createJson(state: TrackerState, viewer: string) {
  function user(login: string): Entity {
    const account = state.actions.user(login)
    const name = login.charAt(0).toUpperCase() + login.slice(1)
    return { $type: 'User', ...account, name, fullName: name, email: null }
  }

  const teamOf = ({ team }: SandboxProject) => team ?? [...state.users.keys()]
  const peopleOf = (source: SandboxProject) => ({ user, team: () => teamOf(source).map(user) })
  const projectFields = (source: SandboxProject) => source.fields.map((one) => projectFieldJson(one, peopleOf(source)))

  const project = (source: SandboxProject): Entity => ({
    $type: 'Project',
    id: source.id,
    shortName: source.key,
    name: source.key,
    description: source.description,
    archived: false,
    leader: () => user(source.lead),
    team: () => ({
      $type: 'ProjectTeam',
      id: `3${source.id}`,
      name: `${source.key} Team`,
      usersCount: teamOf(source).length,
    }),
    plugins: {
      $type: 'ProjectPlugins',
      helpDeskSettings: { $type: 'ProjectHelpDeskSettings', enabled: source.helpdesk },
    },
  })

  function tag({ id, name, owner, shared }: SandboxTag): Entity {
    const sharing = { permittedGroups: shared ? [ALL_USERS] : [], permittedUsers: [] }
    return {
      $type: 'Tag',
      id,
      name,
      owner: () => user(owner),
      untagOnResolve: false,
      readSharingSettings: { $type: 'WatchFolderSharingSettings', ...sharing },
      tagSharingSettings: { $type: 'TagSharingSettings', ...sharing },
    }
  }

  const tagsOn = (source: SandboxIssue): Entity[] =>
    source.tags.flatMap((name) => state.tagsSeenBy(viewer).find((known) => known.name === name) ?? []).map(tag)

  function attachment(parent: SandboxIssue, file: SandboxAttachment): Entity {
    const owner = parent.comments.find(({ id }) => id === file.comment)
    return {
      $type: 'IssueAttachment',
      id: file.id,
      name: file.name,
      mimeType: file.mimeType,
      size: file.bytes.length,
      url: fileUrl(file),
      author: () => user(file.author),
      created: file.created,
      updated: file.created,
      removed: file.removed,
      draft: false,
      comment: () => (owner ? comment(parent, owner) : null),
      visibility: visibility(file.restricted),
    }
  }

  const reactionsTo = ({ reactions = [] }: SandboxComment): Entity[] =>
    reactions.map(({ id, reaction, author }) => ({ $type: 'Reaction', id, reaction, author: () => user(author) }))

  const comment = (parent: SandboxIssue, source: SandboxComment): Entity => ({
    $type: 'IssueComment',
    id: source.id,
    text: source.deleted ? null : source.text,
    textPreview: () => (source.deleted ? '' : renderMarkdown(source.text)),
    author: () => (source.author === null ? null : user(source.author)),
    created: source.created,
    updated: source.updated,
    deleted: source.deleted,
    reactions: () => reactionsTo(source),
    attachments: () =>
      parent.attachments.filter((file) => file.comment === source.id).map((file) => attachment(parent, file)),
    visibility: visibility(source.restricted),
  })

  function customFields(source: SandboxIssue): Entity[] {
    const home = state.actions.project(source.project)
    return home.fields.flatMap((field) => {
      const value = state.actions.fieldOf(source, field.name)
      return value === undefined ? [] : issueFieldJson(field, value, peopleOf(home))
    })
  }

  function link(source: SandboxIssue, phrase: LinkPhrase): Entity {
    const { type, direction } = LINKS[phrase]
    const aggregation = ['Subtask', 'Duplicate'].includes(type.name)
    const issues = () =>
      state
        .linkedIds(source, phrase)
        .flatMap((id) => state.findIssue(id) ?? [])
        .map(issue)
    return {
      $type: 'IssueLink',
      id: type.id + LINK_ID_SUFFIX[direction],
      direction,
      linkType: { $type: 'IssueLinkType', ...type, directed: direction !== 'BOTH', aggregation },
      issues,
    }
  }

  const links = (source: SandboxIssue) => LINK_PHRASES.map((phrase) => link(source, phrase))

  const article = (source: SandboxArticle): Entity => ({
    $type: 'Article',
    id: source.id,
    idReadable: source.key,
    summary: source.summary,
    content: source.content || null,
    updated: source.updated,
    project: () => project(state.actions.project(source.project)),
    visibility: visibility(source.restricted),
    parentArticle: () => source.parent && article(source.parent),
    attachments: source.attachments.map(({ name, restricted = false, removed = false }, index) => ({
      $type: 'ArticleAttachment',
      id: `178-${index}`,
      name,
      removed,
      draft: false,
      comment: null,
      visibility: visibility(restricted),
    })),
  })

  function issue(source: SandboxIssue): Entity {
    return {
      $type: 'Issue',
      id: source.id,
      idReadable: source.key,
      summary: source.summary,
      description: source.description || null,
      created: source.created,
      updated: source.updated,
      resolved: source.resolved ? source.updated : null,
      isDraft: source.draft,
      project: () => project(state.actions.project(source.project)),
      reporter: () => user(source.reporter),
      customFields: () => customFields(source),
      tags: () => tagsOn(source),
      visibility: visibility(source.restricted),
      attachments: () => source.attachments.map((file) => attachment(source, file)),
      comments: () => source.comments.map((entry) => comment(source, entry)),
      commentsCount: () => source.comments.filter(({ deleted }) => !deleted).length,
      parent: () => link(source, 'subtask of'),
      subtasks: () => link(source, 'parent for'),
      links: () => links(source),
    }
  }

  return { user, project, projectFields, tag, tagsOn, comment, reactionsTo, customFields, links, article, issue }
}
