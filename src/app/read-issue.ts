import pMap from 'p-map'
import { readOtherIssue } from '../judge/index.ts'
import { Fault } from '../lib/errors.ts'
import {
  type Issue,
  isOurs,
  readOutsideSource,
  type SavedState,
  type Settings,
  sameLogin,
  sourceIds,
  sourcesOf,
} from '../triage/index.ts'
import type { YouTrack } from '../youtrack/client.ts'

const AT_ONCE = 8

/** All that a command needs to follow an issue without the service's database. */
export interface TrackerAccess {
  youtrack: YouTrack
  settings: Settings
}

/** The issue, with the team's accounts, and with what has been restricted of the other issues that the bot drew on. */
export async function readIssue(tracker: TrackerAccess, id: string, saved?: SavedState): Promise<Issue | undefined> {
  const { youtrack, settings } = tracker
  const leads = Object.values(settings.projects).flatMap(({ lead }) => lead ?? [])
  const [issue, team] = await Promise.all([
    youtrack.issue(id),
    youtrack.accounts([...Object.keys(settings.members), ...leads]),
  ])
  if (!issue) return undefined

  // What the issue itself shows of an account is fresher than what was looked up.
  const accounts = [
    ...team.map((known) => ({ ...known, ...issue.accounts.find((shown) => shown.id === known.id) })),
    ...issue.accounts,
  ]
  const restricted = await findRestrictedSources(tracker, issue, saved)
  return { ...issue, accounts, restrictedSources: [...issue.restrictedSources, ...restricted] }
}

async function findRestrictedSources(
  { youtrack, settings }: TrackerAccess,
  issue: Issue,
  saved?: SavedState,
): Promise<string[]> {
  const account = await youtrack.me()
  const posts = issue.comments.flatMap(({ post, author }) =>
    post && (isOurs(settings, author) || sameLogin(account, author)) ? post : [],
  )
  const outside = sourcesOf(posts, saved).flatMap((id) => {
    const source = readOutsideSource(id)
    return source ? { id, ...source } : []
  })

  async function restrictedIn(key: string): Promise<string[]> {
    const sources = outside.filter((source) => source.key === key)
    const all = sources.map(({ id }) => id)
    if (sources.some(({ kind }) => kind === 'article'))
      return (await youtrack.article(key, issue.project.key)) ? [] : all
    const other = await readOtherIssue(youtrack, settings, key, issue.project.key)
    if (!other) return all
    const standing = other.decisions.map(({ text }) => sourceIds.decision(key, text))
    return sources
      .filter(({ id, kind, part }) =>
        kind === 'decision' ? !standing.includes(id) : part !== undefined && other.isRestricted(part),
      )
      .map(({ id }) => id)
  }

  // An issue that cannot be read now says nothing about what is restricted, and must not hold up this one.
  const orNone = (error: unknown): string[] => {
    if (error instanceof Fault) return []
    throw error
  }
  const keys = new Set(outside.map(({ key }) => key))
  return (await pMap(keys, (key) => restrictedIn(key).catch(orNone), { concurrency: AT_ONCE })).flat()
}
