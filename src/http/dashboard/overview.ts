import type { Page } from '../pages.ts'
import { bulkView, faultsView, issuesView, questionsView } from './attention.ts'
import { chartView, share } from './chart.ts'
import { sum } from './figures.ts'
import { counted, dollars, listed, number } from './format.ts'
import { link, PERIODS } from './links.ts'
import type { Source } from './source.ts'
import { answerChart, outcomeChart, readyChart, spendChart } from './trends.ts'
import { overturnedView, worthView } from './worth.ts'

function headline(counts: Record<string, number>): string {
  const parts = Object.entries(counts).flatMap(([noun, count]) => (count > 0 ? counted(count, noun) : []))
  return `${listed(parts) || 'Nothing'} ${sum(Object.values(counts)) > 1 ? 'need' : 'needs'} a person`
}

export async function overviewPage(source: Source): Promise<Page> {
  const { reports, config, period } = source
  const { days } = period
  const { dailyUsd } = config.budget
  const [answers, unanswered, ready, unready, spend] = await Promise.all([
    reports.answers(period),
    reports.unanswered(period),
    reports.readyIssues(period),
    reports.unreadyIssues(period),
    reports.spend(period),
  ])
  const [questions, blocked, failed, latest, bulk, faults] = await Promise.all([
    questionsView(source, answers),
    issuesView(source, 'blocked'),
    issuesView(source, 'failed'),
    issuesView(source, 'issues'),
    bulkView(source),
    faultsView(source),
  ])
  const today = spend.find(({ day }) => day === days - 1)?.usd ?? 0
  const stuck = blocked.total + failed.total
  const charts = [
    chartView(outcomeChart(period, ready, unready)),
    chartView(spendChart(period, spend, dailyUsd)),
    chartView(answerChart(period, answers)),
    chartView(readyChart(period, ready)),
  ]
  const isNew = latest.total + stuck + bulk.total === 0
  return {
    template: 'overview',
    title: isNew ? 'No issues yet' : headline({ question: questions.total, issue: stuck, fault: faults.length }),
    view: {
      ...{ questions, blocked, failed, latest, bulk, faults, charts, days, isNew },
      stuck: number(stuck),
      worth: worthView(answers, unanswered, sum(spend.map(({ usd }) => usd))),
      overturned: overturnedView(source, ready),
      budget: { today: dollars(today), daily: dollars(dailyUsd), width: share(Math.min(today, dailyUsd), dailyUsd) },
      periods: PERIODS.map((each) => ({
        days: each,
        href: `${link(source, { days: each })}#worth`,
        current: each === days,
      })),
    },
  }
}
