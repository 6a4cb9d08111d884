// The whole of a list that the overview caps.
import type { IssueList } from '../../store/reports.ts'
import { sum } from './figures.ts'
import { number } from './format.ts'
import { issueRow, nameOf, type Page, paged, questionRow, type Source } from './view.ts'

const TITLES = { blocked: 'Blocked issues', failed: 'Failed issues', issues: 'Issues taken up' }
const LONGEST_FIRST = 'the longest wait first'

export async function questionsPage(source: Source, to: string | undefined, page: number): Promise<Page> {
  const people = (await source.reports.addressees()).filter(({ addressee }) => to === undefined || addressee === to)
  const total = sum(people.map(({ count }) => count))
  const { range, pager } = paged(total, page, { list: 'questions', to })
  const rows = (await source.reports.openQuestions(to, range)).map((row) => ({
    ...questionRow(source, row),
    addressee: to === undefined && nameOf(row.addressee),
  }))
  return {
    template: 'list',
    title: to === undefined ? 'Open questions' : `Open questions for ${nameOf(to)}`,
    view: { rows, pager, count: number(total), order: LONGEST_FIRST },
  }
}

export async function issuesPage(source: Source, list: IssueList, page: number): Promise<Page> {
  const total = await source.reports.countIssues(list)
  const { range, pager } = paged(total, page, { list })
  const rows = (await source.reports.issues(list, range)).map((row) => issueRow(source, row))
  return {
    template: 'list',
    title: TITLES[list],
    view: { rows, pager, count: number(total), order: list === 'issues' ? 'the latest first' : LONGEST_FIRST },
  }
}
