import { type Finding, fail, ok, unchecked, warn } from './finding.ts'
import type { Grant } from './survey.ts'

interface Permission {
  key: string
  /** As YouTrack's role editor lists it. */
  name: string
  use: string
  vital: boolean
}

/** How the project's state field is written, if at all. */
export type StateWrite = 'none' | 'public' | 'private'

function permissionsFor(stateWrite: StateWrite): Permission[] {
  const movesState = stateWrite !== 'none'
  const privateState = { key: 'PRIVATE_UPDATE_ISSUE', name: 'Update Issue Private Fields', use: 'move the state' }
  return [
    { key: 'READ_COMMENT', name: 'Read Issue Comment', use: 'read answers', vital: true },
    { key: 'CREATE_COMMENT', name: 'Create Issue Comment', use: 'ask', vital: true },
    { key: 'UPDATE_COMMENT', name: 'Update Issue Comment', use: 'record decisions', vital: true },
    { key: 'DELETE_COMMENT', name: 'Delete Issue Comment', use: 'remove a repeated comment', vital: false },
    { key: 'UPDATE_ISSUE', name: 'Update Issue', use: movesState ? 'tag and move issues' : 'tag', vital: movesState },
    { key: 'READ_ARTICLE', name: 'Read Article', use: 'read the articles that issues name', vital: false },
    ...(stateWrite === 'private' ? [{ ...privateState, vital: true }] : []),
  ]
}

export function checkPermissions(project: string, grants: Grant[], stateWrite: StateWrite): Finding {
  const has = (key: string) =>
    grants.some((grant) => grant.key === `JetBrains.YouTrack.${key}` && grant.holdsIn(project))
  // A list that does not even say that the bot may read is not one that we understand.
  if (!has('READ_ISSUE')) {
    return unchecked(
      'whether the bot may comment and tag, move states and read articles: YouTrack did not list its permissions. See docs/youtrack.md.',
    )
  }
  const missing = permissionsFor(stateWrite).filter(({ key }) => !has(key))
  if (missing.length === 0) return ok('the bot has each permission that it needs.')
  const names = missing.map(({ name, use }) => `${name} (to ${use})`).join(', ')
  const text = `the bot lacks ${names}. Add that to its role in this project.`
  return missing.some(({ vital }) => vital) ? fail(text) : warn(text)
}
