// Whether the questions were worth people's time, and whether `ready` could be believed.
import type { AnswerKind, UnansweredKind } from '../../store/reports/figures.ts'
import { share } from './chart.ts'
import { sum } from './figures.ts'
import { counted, dollars, number, percent } from './format.ts'
import { link } from './links.ts'
import type { RowOf, Source } from './source.ts'

type Kind = AnswerKind | UnansweredKind

const KINDS: { kind: Kind; label: string; tone: string }[] = [
  { kind: 'differed', label: 'Chose another option', tone: 'clarified' },
  { kind: 'ownAnswer', label: 'Chose none of the options', tone: 'clarified' },
  { kind: 'followed', label: 'Took the recommendation', tone: 'clear' },
  { kind: 'unguided', label: 'Had no recommendation', tone: 'other' },
  { kind: 'deleted', label: 'Deleted', tone: 'blocked' },
  { kind: 'overruled', label: 'Overruled', tone: 'blocked' },
  { kind: 'moot', label: 'Withdrawn or asked anew', tone: 'other' },
  { kind: 'open', label: 'Not answered', tone: 'waiting' },
]

export function worthView(answers: RowOf<'answers'>[], unanswered: RowOf<'unanswered'>[], usd: number) {
  const counts = new Map<Kind, number>()
  const add = (kind: Kind, count: number) => counts.set(kind, (counts.get(kind) ?? 0) + count)
  for (const { kind } of answers) add(kind, 1)
  for (const { kind, count } of unanswered) add(kind, count)

  const countOf = (...kinds: Kind[]) => sum(kinds.map((kind) => counts.get(kind) ?? 0))
  const total = sum([...counts.values()])
  const caught = countOf('differed', 'ownAnswer')
  const noise = countOf('deleted', 'overruled')
  const most = Math.max(...counts.values())
  return {
    asked: total > 0 && counted(total, 'question'),
    caught: number(caught),
    caughtShare: percent(caught, answers.length),
    answers: counted(answers.length, 'answer'),
    noise: number(noise),
    noiseShare: percent(noise, total),
    spent: dollars(usd),
    costEach: caught > 0 ? dollars(usd / caught) : '–',
    kinds: KINDS.map(({ kind, label, tone }) => ({
      label,
      tone,
      count: number(countOf(kind)),
      width: share(countOf(kind), most),
    })),
  }
}

export function overturnedView(source: Source, ready: RowOf<'readyIssues'>[]) {
  const count = ready.filter(({ overturned }) => overturned).length
  return {
    share: percent(count, ready.length),
    count: number(count),
    ready: counted(ready.length, 'ready issue'),
    href: link(source, { list: 'overturned' }),
  }
}
