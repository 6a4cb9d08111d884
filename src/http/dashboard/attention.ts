// What needs a person now.
import type { IssueList } from '../../store/reports/lists.ts'
import { share } from './chart.ts'
import { median, sum, valuesBy } from './figures.ts'
import { counted, duration, number } from './format.ts'
import { link } from './links.ts'
import { issueRow, nameOf, questionRow } from './rows.ts'
import type { RowOf, Source } from './source.ts'

const SHOWN = { people: 6, questionsEach: 2 }
const SHOWN_ISSUES = { blocked: 3, failed: 3, bulk: 3, issues: 6 } satisfies Partial<Record<IssueList, number>>

const BULK_WAITS: Record<string, string> = {
  turn: 'behind more urgent issues',
  budget: 'for the next day’s budget',
  person: 'for someone with too many open questions',
}

const overdueNote = (overdue: number) => (overdue > 0 ? `, ${number(overdue)} overdue` : '')

async function personView(source: Source, { addressee, count, overdue, oldest }: RowOf<'addressees'>) {
  const { rows } = await source.reports.openQuestions([addressee], { limit: SHOWN.questionsEach })
  const name = nameOf(addressee)
  const hidden = count - rows.length
  return {
    name,
    open: counted(count, 'question') + overdueNote(overdue),
    age: duration(source.now - oldest),
    tone: overdue > 0 ? 'waiting' : 'other',
    rows: rows.map((row) => questionRow(source, row)),
    more: hidden > 0 && {
      href: link(source, { list: 'questions', to: addressee }),
      label: `${number(hidden)} more for ${name}${overdueNote(overdue - rows.length)}`,
    },
  }
}

export async function questionsView(source: Source, answers: RowOf<'answers'>[]) {
  const everyone = await source.reports.addressees(source.now)
  const timesOf = valuesBy(
    answers,
    ({ addressee }) => addressee,
    ({ ms }) => ms,
  )
  const [longest] = everyone.toSorted((a, b) => a.oldest - b.oldest)
  const waitOf = (person?: { oldest: number }) => (person ? Math.max(0, source.now - person.oldest) : 0)
  const people = []
  for (const person of everyone.slice(0, SHOWN.people)) {
    const usual = median(timesOf(person.addressee))
    people.push({
      ...(await personView(source, person)),
      usual: usual !== null && duration(usual),
      width: share(waitOf(person), waitOf(longest)),
    })
  }
  const total = sum(everyone.map(({ count }) => count))
  const overdue = sum(everyone.map(({ overdue }) => overdue))
  const whom = everyone.length === 1 ? 'one person' : `${number(everyone.length)} people`
  return {
    total,
    count: number(total),
    overdue: overdue > 0 && number(overdue),
    longest: longest && { age: duration(waitOf(longest)), name: nameOf(longest.addressee) },
    people,
    more: total > 0 && {
      href: link(source, { list: 'questions' }),
      label: `All open questions: ${number(total)} for ${whom}${overdueNote(overdue)}`,
    },
  }
}

export async function issuesView(source: Source, list: keyof typeof SHOWN_ISSUES) {
  const { rows, total } = await source.reports.issues(list, source.period, { limit: SHOWN_ISSUES[list] })
  const what = { blocked: 'blocked', failed: 'failed', bulk: 'waiting', issues: 'taken up' }[list]
  return {
    total,
    count: number(total),
    rows: rows.map((row) => issueRow(source, row)),
    more: total > rows.length && { href: link(source, { list }), label: `${number(total - rows.length)} more ${what}` },
  }
}

export async function bulkView(source: Source) {
  const counts = await source.reports.bulkCounts()
  const waits = Object.entries(BULK_WAITS).flatMap(([cause, words]) =>
    counts.filter(({ waitsFor }) => waitsFor === cause).map(({ count }) => `${number(count)} ${words}`),
  )
  return { ...(await issuesView(source, 'bulk')), waits: waits.join(', ') }
}

export const faultsView = async (source: Source) =>
  (await source.reports.faults()).map(({ count, failure }) => ({
    message: failure?.message,
    issues: counted(count, 'issue'),
    href: link(source, { list: 'unchecked' }),
  }))
