// The whole of a list that the overview caps.
import type { IssueList } from '../../store/reports/lists.ts'
import { sameLogin } from '../../triage/index.ts'
import type { Page } from '../pages.ts'
import { sum } from './figures.ts'
import { number } from './format.ts'
import { PAGE_SIZE, type PageStart, pagerView } from './paging.ts'
import { issueRow, nameOf, questionRow } from './rows.ts'
import type { Source } from './source.ts'

const LONGEST_FIRST = 'the longest wait first'

const headingsFor = (days: number): Record<IssueList, { title: string; order: string }> => ({
  blocked: { title: 'Blocked issues', order: `${LONGEST_FIRST}, and postponed or dependent ones last` },
  failed: { title: 'Failed issues', order: LONGEST_FIRST },
  unchecked: { title: 'Issues that cannot be checked now', order: 'each with the status that it had' },
  bulk: { title: 'Bulk issues that wait', order: LONGEST_FIRST },
  overturned: { title: `Ready in the last ${days} days, and overturned since`, order: 'the latest first' },
  issues: { title: 'Issues taken up', order: 'the latest first' },
})

export async function questionsPage(source: Source, to: string | undefined, start: PageStart): Promise<Page> {
  const login = to?.replace(/^@/, '')
  const everyone = await source.reports.addressees(source.now)
  const people = everyone.filter(({ addressee }) => login === undefined || sameLogin(addressee, login))
  const logins = login === undefined ? undefined : people.map(({ addressee }) => addressee)
  const listing = await source.reports.openQuestions(logins, { ...start, limit: PAGE_SIZE })
  const overdue = sum(people.map(({ overdue }) => overdue))
  return {
    template: 'list',
    title: login === undefined ? 'Open questions' : `Open questions for ${nameOf(logins?.[0] ?? login)}`,
    view: {
      rows: listing.rows.map((row) => ({
        ...questionRow(source, row),
        addressee: login === undefined && nameOf(row.addressee),
      })),
      pager: pagerView(source, listing, { list: 'questions', to }),
      count: number(listing.total),
      order: overdue > 0 ? `the ${number(overdue)} overdue first` : 'none overdue',
    },
  }
}

export async function issuesPage(source: Source, list: IssueList, start: PageStart): Promise<Page> {
  const listing = await source.reports.issues(list, source.period, { ...start, limit: PAGE_SIZE })
  const { title, order } = headingsFor(source.period.days)[list]
  return {
    template: 'list',
    title,
    view: {
      rows: listing.rows.map((row) => issueRow(source, row)),
      pager: pagerView(source, listing, { list }),
      count: number(listing.total),
      order,
    },
  }
}
