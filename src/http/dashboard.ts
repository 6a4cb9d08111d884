import { z } from 'zod'
import { reports } from '../store/reports.ts'
import { issuePage } from './dashboard/issue.ts'
import { issuesPage, questionsPage } from './dashboard/lists.ts'
import { overviewPage, PERIODS } from './dashboard/overview.ts'
import { createRenderer } from './dashboard/render.ts'
import type { Page, Source } from './dashboard/view.ts'
import type { Routes } from './types.ts'

const PAGE_HINT = 'must be a whole number from 1'
const Query = z.object({
  days: z
    .enum(PERIODS.map(String), `must be one of ${PERIODS.join(', ')}`)
    .default('30')
    .describe('How far back the figures and charts go.'),
  issue: z.string().optional().describe("Shows this issue's page."),
  list: z.enum(['questions', 'blocked', 'failed', 'issues']).optional().describe('Shows the whole of this list.'),
  to: z.string().optional().describe('Keeps the list of questions to this login.'),
  page: z.coerce.number(PAGE_HINT).int(PAGE_HINT).min(1, PAGE_HINT).default(1),
})

function pageFor(source: Source, { days, issue, list, to, page }: z.output<typeof Query>): Promise<Page> {
  if (issue?.trim()) return issuePage(source, issue, page)
  if (list === 'questions') return questionsPage(source, to, page)
  return list ? issuesPage(source, list, page) : overviewPage(source, Number(days))
}

export const dashboardRoutes: Routes = async (app, { config, secrets, store }) => {
  const { headers, render } = createRenderer(secrets.redact)
  const parts = { config, reports: reports(store.db), issues: store.issues }
  const schema = { summary: 'The dashboard', security: [{ bearer: [] }], querystring: Query }
  app.get('/', { schema }, async ({ query }, reply) => {
    const now = Date.now()
    const page = await pageFor({ ...parts, now }, query)
    return reply
      .code(page.template === 'missing' ? 404 : 200)
      .headers(headers)
      .send(render(page, now))
  })
}
