import mustache from 'mustache'
import type { Entity } from './fields.ts'
import type {
  SandboxAttachment,
  SandboxComment,
  SandboxIssue,
  SandboxProject,
  SandboxTag,
  TrackerState,
} from './tracker-state.ts'

export const CONTEXT_PATH = '/youtrack'

const ALL_USERS = { $type: 'AllUsersGroup', id: '3-0', name: 'All Users', allUsersGroup: true }
const STAFF = { $type: 'UserGroup', id: '3-1', name: 'Staff', allUsersGroup: false }

const RELATES = { id: '7-0', name: 'Relates', sourceToTarget: 'relates to', targetToSource: '', directed: false }
const SUBTASK = {
  id: '7-3',
  name: 'Subtask',
  sourceToTarget: 'parent for',
  targetToSource: 'subtask of',
  directed: true,
}
const LINK_ID_SUFFIX = { BOTH: '', OUTWARD: 's', INWARD: 't' }

const visibility = (restricted: boolean): Entity =>
  restricted
    ? { $type: 'LimitedVisibility', permittedGroups: [STAFF], permittedUsers: [] }
    : { $type: 'UnlimitedVisibility' }

function endsInCodeFence(text: string): boolean {
  let open = ''
  for (const [, fence = '', info = ''] of text.matchAll(/^ {0,3}(`{3,}(?!.*`)|~{3,})(.*)$/gm)) {
    if (!open) open = fence
    else if (fence.startsWith(open) && !info.trim()) open = ''
  }
  return open !== ''
}

/** Enough of Markdown to show what a reader would see: a link reference definition in a block of its own is hidden. */
function preview(text: string): string {
  const blocks = text.split(/\n\s*\n/)
  const isHidden = (block: string, index: number) =>
    /^\[[^\]]+\]: \S+ \([^()]*\)\s*$/.test(block) && !endsInCodeFence(blocks.slice(0, index).join('\n'))
  return blocks
    .filter((block, index) => !isHidden(block, index))
    .map((block) => `<p>${mustache.escape(block)}</p>`)
    .join('\n')
}

/** Turns the state into YouTrack's entities, as the given account sees them. */
export function createJson(state: TrackerState, viewer: string) {
  function user(login: string): Entity {
    state.addUsers(login)
    const name = login.charAt(0).toUpperCase() + login.slice(1)
    const id = state.userIds.get(login)
    return { $type: 'User', id, login, name, fullName: name, email: null, guest: login === 'guest', banned: false }
  }

  const project = (source: SandboxProject): Entity => ({
    $type: 'Project',
    id: source.id,
    shortName: source.key,
    name: source.key,
    description: source.description,
    archived: false,
    leader: () => user(source.lead),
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
      url: `${CONTEXT_PATH}/api/files/${file.id}?sign=${encodeURIComponent(file.sign)}&updated=${file.created}`,
      author: () => user(file.author),
      created: file.created,
      updated: file.created,
      removed: file.removed,
      draft: false,
      comment: () => (owner ? comment(parent, owner) : null),
      visibility: visibility(file.restricted),
    }
  }

  const comment = (parent: SandboxIssue, source: SandboxComment): Entity => ({
    $type: 'IssueComment',
    id: source.id,
    text: source.deleted ? null : source.text,
    textPreview: () => (source.deleted ? '' : preview(source.text)),
    author: () => (source.author === null ? null : user(source.author)),
    created: source.created,
    updated: source.updated,
    deleted: source.deleted,
    reactions: [],
    attachments: () =>
      parent.attachments.filter((file) => file.comment === source.id).map((file) => attachment(parent, file)),
    visibility: visibility(source.restricted),
  })

  const assigneeField = (assignee: SandboxIssue['assignee']): Entity =>
    Array.isArray(assignee)
      ? { $type: 'MultiUserIssueCustomField', id: '5-1', name: 'Assignee', value: assignee.map(user) }
      : {
          $type: 'SingleUserIssueCustomField',
          id: '5-1',
          name: 'Assignee',
          value: assignee === null ? null : user(assignee),
        }

  const stateField = (resolved: boolean): Entity => ({
    $type: 'StateIssueCustomField',
    id: '5-0',
    name: 'State',
    value: {
      $type: 'StateBundleElement',
      id: resolved ? '10-1' : '10-0',
      name: resolved ? 'Fixed' : 'Open',
      isResolved: resolved,
    },
  })

  const link = (type: typeof SUBTASK, direction: keyof typeof LINK_ID_SUFFIX, ids: string[]): Entity => ({
    $type: 'IssueLink',
    id: type.id + LINK_ID_SUFFIX[direction],
    direction,
    linkType: { $type: 'IssueLinkType', ...type },
    issues: () => ids.flatMap((id) => state.findIssue(id) ?? []).map(issue),
  })

  function issue(source: SandboxIssue): Entity {
    const parent = link(SUBTASK, 'INWARD', source.parent === null ? [] : [source.parent])
    const subtasks = link(SUBTASK, 'OUTWARD', source.subtasks)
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
      customFields: () => [stateField(source.resolved), assigneeField(source.assignee)],
      tags: () => tagsOn(source),
      visibility: visibility(source.restricted),
      attachments: () => source.attachments.map((file) => attachment(source, file)),
      comments: () => source.comments.map((entry) => comment(source, entry)),
      commentsCount: () => source.comments.filter(({ deleted }) => !deleted).length,
      parent,
      subtasks,
      links: [link(RELATES, 'BOTH', []), subtasks, parent],
    }
  }

  return { user, project, tag, tagsOn, comment, issue }
}
