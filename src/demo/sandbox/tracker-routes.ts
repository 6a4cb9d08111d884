import { z } from 'zod'
import { hasValues, issueFieldType, transitionsFrom } from './custom-fields.ts'
import type { Entity } from './fields.ts'
import { search } from './search.ts'
import { found, Refusal } from './tracker-errors.ts'
import type { createJson } from './tracker-json.ts'
import type { TrackerState } from './tracker-state.ts'

export type Query = Record<string, string | undefined>

export interface RouteContext {
  state: TrackerState
  json: ReturnType<typeof createJson>
  login: string
  params: { id: string; childId: string }
  query: Query
  body: unknown
}

/** Returns nothing for an empty 200. */
export type Route = (context: RouteContext) => Entity | Entity[] | undefined

const DEFAULT_PAGE_ROWS = 42
const DEFAULT_SEARCH_ROWS = 1000

const CommentText = z.string().min(1)
const NewComment = z.object({ text: CommentText, visibility: z.object({ $type: z.string() }).optional() })
const CommentChange = z.object({ text: CommentText.optional(), deleted: z.boolean().optional() })
const NewTag = z.object({
  name: z
    .string()
    .trim()
    .regex(/^[^,&]+$/),
})
const TagReference = z.object({ id: z.string().regex(/^\d+-\d+$/) })
const FieldChange = z.object({
  $type: z.string(),
  name: z.string().optional(),
  value: z.object({ name: z.string() }).optional(),
  event: z.object({ id: z.string() }).optional(),
})
const IssueChange = z.object({ customFields: z.array(FieldChange) })
const Paging = z.object({ $top: z.coerce.number().int().optional(), $skip: z.coerce.number().int().min(0).default(0) })

function parse<Value>(schema: z.ZodType<Value>, input: unknown): Value {
  const result = schema.safeParse(input)
  if (!result.success) throw new Refusal(400, z.prettifyError(result.error), 'bad_request')
  return result.data
}

function page<Row>(rows: Row[], query: Query, defaultRows = DEFAULT_PAGE_ROWS): Row[] {
  const { $top = defaultRows, $skip } = parse(Paging, query)
  return rows.slice($skip, $top < 0 ? undefined : $skip + $top)
}

const contains = (text: string, part = '') => text.toLowerCase().includes(part.toLowerCase())

const issueIn = ({ state, params }: RouteContext) => found(state.findIssue(params.id), params.id)

function commentIn(context: RouteContext) {
  const issue = issueIn(context)
  const { childId } = context.params
  const comment = issue.comments.find(({ id }) => id === childId)
  return { issue, comment: found(comment, childId) }
}

function ownCommentIn(context: RouteContext) {
  const target = commentIn(context)
  if (target.comment.author !== context.login) throw new Refusal(403, 'Only its author may change this comment')
  return target
}

function addComment(context: RouteContext) {
  const { state, json, login, body } = context
  const issue = issueIn(context)
  const { text, visibility } = parse(NewComment, body)
  const restricted = visibility?.$type === 'LimitedVisibility'
  return json.comment(issue, state.actions.comment(issue, login, text, { restricted }))
}

/** Sets a state or enum field, which is found by its id or its exact name. A state machine takes only an event. */
function changeField(context: RouteContext, idOrName: string | undefined, change: z.output<typeof FieldChange>): void {
  const { actions } = context.state
  const issue = issueIn(context)
  const field = actions.project(issue.project).fields.find(({ id, name }) => idOrName === id || idOrName === name)
  // So YouTrack answers to a name in another letter case or language too.
  if (!field) throw new Refusal(500, `There is no field ${idOrName}`, 'server_error')
  const current = actions.fieldOf(issue, field.name) ?? null
  const value = field.transitions
    ? transitionsFrom(field, current).find(([event]) => event === change.event?.id)?.[1]
    : field.values.find((name) => name === change.value?.name)
  if (!hasValues(field) || change.$type !== issueFieldType(field, current) || value === undefined) {
    throw new Refusal(400, `${field.name} cannot take this value`, 'bad_request')
  }
  actions.setField(issue, field.name, value, { by: context.login })
}

function visibleTag({ state, login }: RouteContext, id: string) {
  const tag = state.tagsSeenBy(login).find((known) => known.id === id)
  return found(tag, id)
}

/** By method, and path under `/api`. */
export const ROUTES: Record<`${'GET' | 'POST' | 'DELETE'} /${string}`, Route> = {
  'GET /users/me': ({ json, login }) => ({ ...json.user(login), $type: 'Me' }),

  'GET /users': ({ state, json, query }) => {
    const logins = [...state.users.keys()].filter((login) => contains(login, query.query))
    return page(logins, query).map(json.user)
  },

  'GET /users/:id': ({ state, json, params }) => json.user(found(state.findUser(params.id), params.id).login),

  'GET /admin/projects': ({ state, json, query }) => page([...state.projects.values()], query).map(json.project),

  'GET /admin/projects/:id': ({ state, json, params }) => json.project(found(state.findProject(params.id), params.id)),

  'GET /admin/projects/:id/customFields': ({ state, json, params, query }) =>
    page(json.projectFields(found(state.findProject(params.id), params.id)), query),

  'GET /articles/:id': ({ state, json, params }) => json.article(found(state.findArticle(params.id), params.id)),

  'GET /issues': ({ state, json, login, query }) =>
    page(search(state, login, query.query ?? ''), query, DEFAULT_SEARCH_ROWS).map(json.issue),

  'GET /issues/:id': (context) => context.json.issue(issueIn(context)),

  'POST /issues/:id': (context) => {
    for (const change of parse(IssueChange, context.body).customFields) changeField(context, change.name, change)
    return context.json.issue(issueIn(context))
  },

  'GET /issues/:id/customFields': (context) => page(context.json.customFields(issueIn(context)), context.query),

  'POST /issues/:id/customFields/:childId': (context) => {
    const { childId } = context.params
    changeField(context, childId, parse(FieldChange, context.body))
    return context.json.customFields(issueIn(context)).find(({ id }) => id === childId)
  },

  'GET /issues/:id/links': (context) => page(context.json.links(issueIn(context)), context.query),

  'GET /issues/:id/comments': (context) => {
    const issue = issueIn(context)
    return page(issue.comments, context.query).map((comment) => context.json.comment(issue, comment))
  },

  'POST /issues/:id/comments': addComment,

  'GET /issues/:id/comments/:childId': (context) => {
    const { issue, comment } = commentIn(context)
    return context.json.comment(issue, comment)
  },

  'GET /issues/:id/comments/:childId/reactions': (context) =>
    page(context.json.reactionsTo(commentIn(context).comment), context.query),

  'POST /issues/:id/comments/:childId': (context) => {
    // YouTrack drops a trailing slash, so an edit with an empty id makes a new comment.
    if (!context.params.childId) return addComment(context)
    const { state, json, login, body } = context
    const { issue, comment } = ownCommentIn(context)
    const { text, deleted } = parse(CommentChange, body)
    if (text !== undefined) state.actions.editComment(issue, comment, text)
    if (deleted) state.actions.deleteComment(issue, comment, { by: login })
    return json.comment(issue, comment)
  },

  'DELETE /issues/:id/comments/:childId': (context) => {
    const { issue, comment } = ownCommentIn(context)
    context.state.actions.deleteComment(issue, comment, { hard: true, by: context.login })
  },

  'GET /tags': ({ state, json, login, query }) => {
    const tags = state.tagsSeenBy(login).filter(({ name }) => contains(name, query.query))
    return page(tags, query).map(json.tag)
  },

  'POST /tags': ({ state, json, login, body }) => {
    const { name } = parse(NewTag, body)
    if (state.tags.some((tag) => tag.owner === login && tag.name.toLowerCase() === name.toLowerCase())) {
      throw new Refusal(400, `You already have a tag named ${name}`, 'invalid_properties')
    }
    return json.tag(state.addTag(name, login, false))
  },

  'GET /issues/:id/tags': (context) => page(context.json.tagsOn(issueIn(context)), context.query),

  'POST /issues/:id/tags': (context) => {
    const issue = issueIn(context)
    const tag = visibleTag(context, parse(TagReference, context.body).id)
    if (!issue.tags.includes(tag.name)) {
      issue.tags.push(tag.name)
      context.state.touch(issue, context.login)
    }
    return context.json.tag(tag)
  },

  'DELETE /issues/:id/tags/:childId': (context) => {
    const issue = issueIn(context)
    const { id, name } = visibleTag(context, context.params.childId)
    if (!issue.tags.includes(name)) throw new Refusal(404, `The issue has no tag ${id}`)
    issue.tags = issue.tags.filter((attached) => attached !== name)
    context.state.touch(issue, context.login)
  },
}
