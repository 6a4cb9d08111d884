import {
  assumedPoints,
  type Conversation,
  pendingPoints,
  type RatedPoint,
  type Settings,
  wasWritten,
} from '../../triage/index.ts'
import type { RaisedPoint, Reply } from '../reply.ts'
import { validOption } from './answers.ts'

/** The member, reporter or lead whom the model names. */
export const personNamed = ({ team }: Conversation, login: string) => team.find(login.trim().replace(/^@/, ''))

export function tierOf(
  { risk, options, recommended }: RaisedPoint,
  { questions }: Settings,
): NonNullable<RatedPoint['tier']> {
  if (risk >= questions.minRisk) return 'ask'
  return risk >= questions.assumeFrom && validOption(options, recommended) !== null ? 'assume' : 'drop'
}

/** The reply's points, less quotes that nobody wrote and addressees who cannot be asked. */
export function checkPoints(conversation: Conversation, { questions }: Reply, hasSeenCode: boolean): RatedPoint[] {
  const { team, settings } = conversation
  return questions.map((point) => ({
    ...point,
    quote: point.quote && wasWritten(conversation, point.quote) ? point.quote : null,
    addressee: (personNamed(conversation, point.addressee) ?? team.reporter)?.login ?? point.addressee,
    recommended: validOption(point.options, point.recommended),
    today: (hasSeenCode && point.today?.trim()) || null,
    tier: tierOf(point, settings),
    replaces: null,
    sources: null,
  }))
}

/** The last judgement's points that stand as they are. */
export function keptPoints(conversation: Conversation, { keepPending }: Reply): RatedPoint[] {
  const pending = pendingPoints(conversation).map((point): RatedPoint => ({ ...point, tier: 'ask' }))
  // Someone may still be waiting for their question to be put another way, or passed on.
  return keepPending
    ? [...pending, ...assumedPoints(conversation)]
    : pending.filter(({ replaces }) => replaces !== null)
}
