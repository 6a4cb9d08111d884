import { DAY_MS } from '../../store/reports.ts'
import { issuesView, waitingView } from './attention.ts'
import { chartView, share } from './chart.ts'
import { sum } from './figures.ts'
import { counted, dollars, number } from './format.ts'
import { answerChart, outcomeChart, readyChart, spendChart } from './trends.ts'
import { link, type Page, type Source } from './view.ts'
import { worthView } from './worth.ts'

export const PERIODS = [7, 30, 90] as const

function headline(questions: number, issues: number): string {
  const parts = [questions > 0 && counted(questions, 'question'), issues > 0 && counted(issues, 'issue')]
  return `${parts.filter(Boolean).join(' and ') || 'Nothing'} ${questions + issues > 1 ? 'need' : 'needs'} a person`
}

export async function overviewPage(source: Source, days: number): Promise<Page> {
  const { reports, config, now } = source
  const { dailyUsd } = config.budget
  const period = { from: now - (now % DAY_MS) - (days - 1) * DAY_MS, days }
  const [answers, outcomes, readyTimes, fates] = await Promise.all([
    reports.answerTimes(period),
    reports.outcomes(period),
    reports.readyTimes(period),
    reports.fates(period),
  ])
  const waiting = await waitingView(source, answers)
  const blocked = await issuesView(source, 'blocked')
  const failed = await issuesView(source, 'failed')
  const latest = await issuesView(source, 'issues')
  const spend = await reports.spend(period)
  const today = spend.find(({ day }) => day === days - 1)?.usd ?? 0
  const stuck = blocked.total + failed.total
  const charts = [
    chartView(outcomeChart(period, outcomes)),
    chartView(spendChart(period, spend, dailyUsd)),
    chartView(answerChart(period, answers)),
    chartView(readyChart(period, readyTimes)),
  ]
  const worth = worthView(fates, sum(spend.map(({ usd }) => usd)))
  const isNew = latest.total + stuck === 0
  return {
    template: 'overview',
    title: isNew ? 'No issues yet' : headline(waiting.total, stuck),
    view: {
      ...{ waiting, blocked, failed, latest, worth, charts, days, isNew },
      stuck: number(stuck),
      budget: { today: dollars(today), daily: dollars(dailyUsd), width: share(Math.min(today, dailyUsd), dailyUsd) },
      periods: PERIODS.map((each) => ({ days: each, href: `${link({ days: each })}#worth`, current: each === days })),
    },
  }
}
