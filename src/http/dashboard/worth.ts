// Whether the questions were worth people's time.
import type { QuestionFate } from '../../store/reports.ts'
import { share } from './chart.ts'
import { sum } from './figures.ts'
import { counted, dollars, number, percent } from './format.ts'

const FATES: { fate: QuestionFate; label: string; tone: string }[] = [
  { fate: 'differed', label: 'Chose another option', tone: 'clarified' },
  { fate: 'ownAnswer', label: 'Chose none of the options', tone: 'clarified' },
  { fate: 'followed', label: 'Took the recommendation', tone: 'clear' },
  { fate: 'unguided', label: 'Had no recommendation', tone: 'other' },
  { fate: 'deleted', label: 'Deleted', tone: 'blocked' },
  { fate: 'overruled', label: 'Overruled', tone: 'blocked' },
  { fate: 'moot', label: 'Withdrawn or asked anew', tone: 'other' },
  { fate: 'open', label: 'Not answered', tone: 'waiting' },
]

export function worthView(rows: { fate: QuestionFate; count: number }[], usd: number) {
  const countOf = (...fates: QuestionFate[]) =>
    sum(rows.filter(({ fate }) => fates.includes(fate)).map(({ count }) => count))
  const asked = sum(rows.map(({ count }) => count))
  const caught = countOf('differed', 'ownAnswer')
  const guided = caught + countOf('followed')
  const noise = countOf('deleted', 'overruled')
  const most = Math.max(...FATES.map(({ fate }) => countOf(fate)))
  return {
    asked: asked > 0 && counted(asked, 'question'),
    caught: number(caught),
    caughtShare: percent(caught, guided),
    guided: counted(guided, 'answer'),
    noise: number(noise),
    noiseShare: percent(noise, asked),
    spent: dollars(usd),
    costEach: caught > 0 ? dollars(usd / caught) : '–',
    fates: FATES.map(({ fate, label, tone }) => ({
      label,
      tone,
      count: number(countOf(fate)),
      width: share(countOf(fate), most),
    })),
  }
}
