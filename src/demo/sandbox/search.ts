import ms from 'ms'
import type { SandboxIssue } from './entities.ts'
import { Refusal } from './tracker-errors.ts'
import type { TrackerState } from './tracker-state.ts'

type Filter = (issue: SandboxIssue) => boolean

const VALUE = String.raw`-?(?:\{[^}]*\}|[^\s,{}()]+)`
/** `#Unresolved`, or an attribute with values that are joined by commas or `..`. */
const TERM = new RegExp(String.raw`#(\w+)|(\w+):\s*(${VALUE}(?:\s*(?:,|\.\.)\s*${VALUE})*)`, 'g')
const SORT = /sort by:\s*(created|updated)(?:\s+(asc|desc))?/i
const LOOKS_LIKE = /looks like:\s*\{?([^\s{}()]+)\}?/i
const UNIT_MS = { h: ms('1h'), d: ms('1d'), w: ms('1w'), M: ms('30d'), y: ms('1y') }

const unknownValue = (value: string) => new Refusal(400, `The value "${value}" is not known`, 'invalid_query')
const unwrap = (value: string) => value.replace(/^-?\{?|\}$/g, '')

/**
 * Like YouTrack, it refuses an unknown value, finds nothing for an unknown attribute, and passes over what it cannot
 * parse.
 */
export function search(state: TrackerState, viewer: string, query: string): SandboxIssue[] {
  const filters = [...query.replace(SORT, '').replace(LOOKS_LIKE, '').matchAll(TERM)].map(
    ([, keyword, attribute = '', text = '']) =>
      keyword ? byKeyword(keyword) : byAttribute(state, viewer, attribute, text.match(new RegExp(VALUE, 'g')) ?? []),
  )
  const alike = LOOKS_LIKE.exec(query)?.[1]
  const candidates = alike ? similarTo(state, alike) : [...state.issues.values()]
  const hits = candidates.filter((issue) => !issue.draft && filters.every((matches) => matches(issue)))
  if (alike && !SORT.test(query)) return hits
  const [, sortBy = 'updated', direction = 'desc'] = SORT.exec(query.toLowerCase()) ?? []
  const field = sortBy as 'created' | 'updated'
  const sign = direction === 'asc' ? 1 : -1
  return hits.sort((a, b) => sign * (a[field] - b[field]))
}

/** The issue itself is among them. YouTrack's docs do not say that it is left out, so a client must cope with it. */
function similarTo(state: TrackerState, key: string): SandboxIssue[] {
  const issue = state.findIssue(key)
  if (!issue) throw unknownValue(key)
  return state.similarTo(issue).flatMap((id) => state.findIssue(id) ?? [])
}

function byKeyword(keyword: string): Filter {
  if (/^unresolved$/i.test(keyword)) return (issue) => !issue.resolved
  if (/^resolved$/i.test(keyword)) return (issue) => issue.resolved
  throw unknownValue(keyword)
}

function byAttribute(state: TrackerState, viewer: string, attribute: string, values: string[]): Filter {
  switch (attribute.toLowerCase()) {
    case 'project':
      return anyOf(values, (key) => {
        const project = state.findProject(key)
        return project && ((issue) => issue.project === project.key)
      })
    case 'tag':
      return anyOf(values, (name) => {
        const tag = state.tagsSeenBy(viewer).find((known) => known.name.toLowerCase() === name.toLowerCase())
        return tag && ((issue) => issue.tags.includes(tag.name))
      })
    case 'commenter':
      return anyOf(values, (login) => {
        const account = state.findUser(login === 'me' ? viewer : login)
        return (
          account && ((issue) => issue.comments.some(({ author, deleted }) => author === account.login && !deleted))
        )
      })
    case 'created':
    case 'updated': {
      const time = attribute.toLowerCase() as 'created' | 'updated'
      const [from = '*', , to = '*'] = values
      const [earliest, latest] = [parseBound(from, -Infinity), parseBound(to, Infinity)]
      return (issue) => issue[time] >= earliest && issue[time] <= latest
    }
    default:
      return () => false
  }
}

/** Values are alternatives, and one with a leading minus excludes. */
function anyOf(values: string[], filterFor: (value: string) => Filter | undefined): Filter {
  const wanted: Filter[] = []
  const excluded: Filter[] = []
  for (const value of values) {
    const filter = filterFor(unwrap(value))
    if (!filter) throw unknownValue(value)
    const group = value.startsWith('-') ? excluded : wanted
    group.push(filter)
  }
  return (issue) =>
    (wanted.length === 0 || wanted.some((matches) => matches(issue))) && !excluded.some((matches) => matches(issue))
}

const spanMs = (span: string) => Number.parseInt(span, 10) * UNIT_MS[span.slice(-1) as keyof typeof UNIT_MS]

/** `*`, `{minus 2d 6h}` or `2026-01-31T12:00:00`. YouTrack has no unit for minutes. */
function parseBound(value: string, open: number): number {
  if (value === '*') return open
  const ago = /^\{minus( \d+[hdwMy])+\}$/.test(value) && value.match(/\d+\w/g)
  if (ago) return ago.reduce((time, span) => time - spanMs(span), Date.now())
  if (/^\d{4}-\d\d-\d\dT\d\d:\d\d(:\d\d)?$/.test(value)) return Date.parse(`${value}Z`)
  throw unknownValue(value)
}
