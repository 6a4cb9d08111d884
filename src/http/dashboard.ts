import { z } from 'zod'
import { DAY_MS } from '../store/reports/figures.ts'
import { reports } from '../store/reports/index.ts'
import { ISSUE_LISTS } from '../store/reports/lists.ts'
import { ADMIN_SECURITY } from './auth.ts'
import { decisionsPage, MAX_SEARCH_CHARACTERS } from './dashboard/decisions.ts'
import { dateTime } from './dashboard/format.ts'
import { issuePage } from './dashboard/issue.ts'
import { DEFAULT_DAYS, keptDays, link, PERIODS } from './dashboard/links.ts'
import { issuesPage, questionsPage } from './dashboard/lists.ts'
import { overviewPage } from './dashboard/overview.ts'
import { Cursor } from './dashboard/paging.ts'
import type { Source } from './dashboard/source.ts'
import type { Page, SendPage } from './pages.ts'
import type { Routes } from './types.ts'

const LISTS = ['questions', 'decisions', ...ISSUE_LISTS] as const

const oneOf = (choices: readonly unknown[]) => `must be one of ${choices.join(', ')}`
const Text = z.string('must be given once').trim()

const Query = z.object({
  days: z
    .enum(PERIODS.map(String), oneOf(PERIODS))
    .default(String(DEFAULT_DAYS))
    .describe('How far back the figures and charts go.'),
  issue: Text.optional().describe("Shows this issue's page."),
  list: z.enum(LISTS, oneOf(LISTS)).optional().describe('Shows the whole of this list.'),
  to: Text.optional().describe('Keeps the list of questions to this login.'),
  search: Text.max(MAX_SEARCH_CHARACTERS, `must be at most ${MAX_SEARCH_CHARACTERS} characters long`)
    .optional()
    .describe('Keeps the list of decisions to those that match these words best.'),
  project: Text.optional().describe('Keeps the list of decisions to this project.'),
  after: Cursor.optional().describe('Where a list goes on, as its Next link gives it.'),
  before: Cursor.optional().describe('The same for its Previous link.'),
})

function pageFor(source: Source, query: z.output<typeof Query>): Promise<Page> {
  const { issue, list, to, search, project, after, before } = query
  const start = { after, before }
  if (issue) return issuePage(source, issue, start)
  if (list === 'questions') return questionsPage(source, to, start)
  if (list === 'decisions') return decisionsPage(source, { search, project }, start)
  return list ? issuesPage(source, list, start) : overviewPage(source)
}

export const dashboardRoutes: Routes<{ sendPage: SendPage }> = async (app, { config, store, sendPage }) => {
  const parts = { config, store, reports: reports(store.db) }
  const schema = { summary: 'The dashboard', security: ADMIN_SECURITY, querystring: Query }
  app.get('/', { schema }, async ({ query }, reply) => {
    const now = Date.now()
    const days = Number(query.days)
    const source = { ...parts, now, period: { from: now - (now % DAY_MS) - (days - 1) * DAY_MS, days } }
    const page = await pageFor(source, query)
    const frame = {
      now: dateTime(now),
      home: link(source, {}),
      decisionsHref: link(source, { list: 'decisions' }),
      keptDays: keptDays(source),
    }
    reply.code(page.template === 'missing' ? 404 : 200)
    return sendPage(reply, { ...page, view: { ...frame, ...page.view } })
  })
}
