// The sandbox's one web page: an issue with its thread, and a form to answer as one of the people.
import type { FastifyInstance, FastifyReply } from 'fastify'
import mustache from 'mustache'
import { packageFile, readText } from '../../lib/files.ts'
import type { SandboxIssue } from './entities.ts'
import { renderMarkdown } from './markdown.ts'
import { CONTEXT_PATH, fileUrl } from './tracker-json.ts'
import { ADMIN, BOT, type TrackerState } from './tracker-state.ts'

const POLICY =
  "default-src 'none'; img-src 'self'; style-src 'unsafe-inline'; form-action 'self'; frame-ancestors 'none'"

interface PageRequest {
  Params: { id: string }
  /** Set right after a comment, while the bot may still be at work. */
  Querystring: { sent?: string }
}

const pathOf = ({ key }: SandboxIssue) => `${CONTEXT_PATH}/issue/${encodeURIComponent(key)}`

/** Those who can answer: all accounts but the bot's and the administrator's. */
const peopleIn = ({ users }: TrackerState) => [...users.keys()].filter((login) => ![BOT, ADMIN].includes(login))

export function addIssuePage(server: FastifyInstance, state: TrackerState): void {
  function sendPage(reply: FastifyReply, status: number, view: object): FastifyReply {
    const issues = [...state.issues.values()].map((issue) => ({ ...issue, path: pathOf(issue) }))
    const page = mustache.render(readText(packageFile('templates/sandbox/issue.mustache')), { ...view, issues })
    return reply.code(status).type('text/html; charset=utf-8').header('content-security-policy', POLICY).send(page)
  }

  server.addContentTypeParser('application/x-www-form-urlencoded', { parseAs: 'string' }, (_request, text, done) =>
    done(null, Object.fromEntries(new URLSearchParams(String(text)))),
  )

  server.get<PageRequest>(`${CONTEXT_PATH}/issue/:id`, ({ params, query }, reply) => {
    const issue = state.findIssue(params.id)
    if (!issue) return sendPage(reply, 404, { missing: params.id })
    return sendPage(reply, 200, { issue: viewOf(state, issue), sent: query.sent })
  })

  server.post<PageRequest & { Body?: { author?: unknown; text?: unknown } }>(
    `${CONTEXT_PATH}/issue/:id`,
    ({ params, body, headers }, reply) => {
      const issue = state.findIssue(params.id)
      if (!issue) return sendPage(reply, 404, { missing: params.id })
      const refuse = (status: number, problem: string, typed?: string) =>
        sendPage(reply, status, { issue: viewOf(state, issue), problem, typed })
      // A comment can cost a call to a real model, so another site's page must not be able to post one.
      if (headers.origin !== `http://${headers.host}`) return refuse(403, 'Use the form on this page.')
      const text = typeof body?.text === 'string' ? body.text.replaceAll('\r\n', '\n').trim() : ''
      const author = peopleIn(state).find((login) => login === body?.author)
      if (!author || !text) return refuse(400, 'Choose a person, and write a comment.', text)
      state.actions.comment(issue, author, text)
      return reply.redirect(`${pathOf(issue)}?sent=1#answer`, 303)
    },
  )
}

function viewOf(state: TrackerState, issue: SandboxIssue) {
  const fileUrls = new Map(issue.attachments.map((file) => [file.name, fileUrl(file)]))
  const comments = issue.comments.filter(({ deleted }) => !deleted)
  const people = peopleIn(state)
  const lastAddressed = comments.flatMap(({ text }) => people.filter((login) => text.startsWith(`@${login}`))).at(-1)
  const fields = state.actions.project(issue.project).fields.flatMap(({ name }) => {
    const values = [state.actions.fieldOf(issue, name) ?? []].flat()
    return values.length > 0 ? { name, value: values.join(', ') } : []
  })
  return {
    ...issue,
    path: pathOf(issue),
    fields,
    html: renderMarkdown(issue.description ?? '', fileUrls),
    comments: comments.map(({ author, text }) => ({
      author,
      byBot: author === BOT,
      html: renderMarkdown(text, fileUrls),
    })),
    people: people.map((login) => ({ login, selected: login === (lastAddressed ?? issue.reporter) })),
  }
}
