import { z } from 'zod'
import type { Config } from '../../config/schema.ts'
import { DAY_MS } from '../../store/reports/figures.ts'
import { reports } from '../../store/reports/index.ts'
import { ISSUE_LISTS } from '../../store/reports/lists.ts'
import type { Store } from '../../store/store.ts'
import type { Page } from '../pages.ts'
import { decisionsPage, MAX_SEARCH_CHARACTERS } from './decisions.ts'
import { dateTime } from './format.ts'
import { issuePage } from './issue.ts'
import { DEFAULT_DAYS, keptDays, link, PERIODS } from './links.ts'
import { issuesPage, questionsPage } from './lists.ts'
import { overviewPage } from './overview.ts'
import { Cursor } from './paging.ts'
import type { Source } from './source.ts'

const LISTS = ['questions', 'decisions', ...ISSUE_LISTS] as const

const oneOf = (choices: readonly unknown[]) => `must be one of ${choices.join(', ')}`
const Text = z.string('must be given once').trim()

export const Query = z.object({
  days: z
    .enum(PERIODS.map(String), oneOf(PERIODS))
    .default(String(DEFAULT_DAYS))
    .describe('How far back the figures and charts go.'),
  issue: Text.optional().describe("Shows this issue's page."),
  list: z.enum(LISTS, oneOf(LISTS)).optional().describe('Shows the whole of this list.'),
  to: Text.optional().describe('Shows the open questions to this login.'),
  search: Text.max(MAX_SEARCH_CHARACTERS, `must be at most ${MAX_SEARCH_CHARACTERS} characters long`)
    .optional()
    .describe('Keeps the list of decisions to those that match these words best.'),
  project: Text.optional().describe('Keeps the list of decisions to this project.'),
  after: Cursor.optional().describe('Where a list goes on, as its Next link gives it.'),
  before: Cursor.optional().describe('The same for its Previous link.'),
})

export type Query = z.output<typeof Query>

function pageFor(source: Source, query: Query): Promise<Page> {
  const { issue, list, to, search, project, after, before } = query
  const start = { after, before }
  if (issue) return issuePage(source, issue, start)
  if (list === 'questions' || (to && !list)) return questionsPage(source, to, start)
  if (list === 'decisions') return decisionsPage(source, { search, project }, start)
  return list ? issuesPage(source, list, start) : overviewPage(source)
}

/** Reads the values of the page that `query` asks for. */
export async function readPage(config: Config, store: Store, query: Query): Promise<Page> {
  const now = Date.now()
  const days = Number(query.days)
  const period = { from: now - (now % DAY_MS) - (days - 1) * DAY_MS, days }
  const source = { config, store, reports: reports(store.db), now, period }
  const page = await pageFor(source, query)
  const frame = {
    now: dateTime(now),
    home: link(source, {}),
    decisionsHref: link(source, { list: 'decisions' }),
    keptDays: keptDays(source),
  }
  return { ...page, view: { ...frame, ...page.view } }
}
