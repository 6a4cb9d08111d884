// What needs a person now.
import type { IssueList } from '../../store/reports.ts'
import { share } from './chart.ts'
import { median, sum, valuesBy } from './figures.ts'
import { counted, duration, number } from './format.ts'
import { issueRow, link, nameOf, questionRow, type Source, waitSince } from './view.ts'

const SHOWN = { people: 6, questionsEach: 2, blocked: 3, failed: 3, issues: 6 }

const moreOf = (hidden: number, href: string, what: string) =>
  hidden > 0 && { href, label: `${number(hidden)} more ${what}` }

export async function waitingView(source: Source, answers: { addressee: string; ms: number }[]) {
  const all = await source.reports.addressees()
  const timesOf = valuesBy(
    answers,
    ({ addressee }) => addressee,
    ({ ms }) => ms,
  )
  const longest = source.now - (all[0]?.oldest ?? 0)
  const people = []
  for (const { addressee, count, oldest } of all.slice(0, SHOWN.people)) {
    const rows = await source.reports.openQuestions(addressee, { offset: 0, limit: SHOWN.questionsEach })
    const usual = median(timesOf(addressee))
    const name = nameOf(addressee)
    people.push({
      name,
      ...waitSince(source, oldest),
      open: counted(count, 'question'),
      usual: usual !== null && duration(usual),
      width: share(Math.max(0, source.now - oldest), longest),
      rows: rows.map((row) => questionRow(source, row)),
      more: moreOf(count - rows.length, link({ list: 'questions', to: addressee }), `for ${name}`),
    })
  }
  const total = sum(all.map(({ count }) => count))
  const others = all.slice(SHOWN.people)
  const forOthers = `for ${number(others.length)} other ${others.length === 1 ? 'person' : 'people'}`
  return {
    total,
    count: number(total),
    people,
    first: people[0] ?? null,
    more: moreOf(sum(others.map(({ count }) => count)), link({ list: 'questions' }), forOthers),
  }
}

export async function issuesView(source: Source, list: IssueList) {
  const total = await source.reports.countIssues(list)
  const rows = await source.reports.issues(list, { offset: 0, limit: SHOWN[list] })
  return {
    total,
    count: number(total),
    rows: rows.map((row) => issueRow(source, row)),
    more: moreOf(total - rows.length, link({ list }), list === 'issues' ? 'taken up' : list),
  }
}
