// What a person can do about an issue that does not move.
import type { Failure } from '../../store/issues.ts'
import type { RowOf } from './source.ts'

const OVERRULE = 'To go ahead anyway, mention the bot and write “ready”.'

const WHEN_BLOCKED: Record<string, string> = {
  infeasible: `Say on the issue how to get past this, or change what it asks for. ${OVERRULE}`,
  noAgent: 'Assign the issue to a person, or make an agent available for its project under “agents” in the config.',
  limit: `Talk it through and write down the outcome. To allow more questions, mention the bot and write “recheck”. ${OVERRULE}`,
  questionRemoved: 'Settle the removed point in a comment if it still matters, or overrule it with the ready command.',
  nobodyToAsk: 'Name a lead for the project or add members in the config, or settle the point on the issue yourself.',
  done: `Check the files that the bot names. Close the issue, or say what is still missing. ${OVERRULE}`,
  duplicate: `Close it as a duplicate, or say how it differs and remove any “duplicates” link. ${OVERRULE}`,
  postponed: 'Nothing for now. When its time has come, say so on the issue.',
  'too-large': `File the proposed parts as issues of their own. ${OVERRULE}`,
  dependency: `Get the issue that it depends on resolved; this one then goes on by itself. ${OVERRULE}`,
}
/** The cause is stored by a look at the issue, so one that has had none since an upgrade lacks it. */
const WHEN_BLOCKED_OTHERWISE = 'The bot’s comment on the issue says what lifts this.'

const WHEN_IN_BULK: Record<string, string> = {
  turn: 'Nothing. It is judged once more urgent issues are done.',
  budget: 'Wait for the next day’s budget, raise budget.dailyUsd, or assign the issue to an agent.',
  person: 'Get that person’s open questions answered, or assign the issue to an agent.',
}

function whenFailed(failure: Failure | null): string {
  if (failure?.retryAt === null) return 'Change the issue or the config. Until then it is not tried again.'
  return 'Tell whoever runs the bot, if this lasts. It keeps trying, and goes on by itself once the fault is mended.'
}

type Standing = Pick<RowOf<'issues'>, 'status' | 'blockedBy' | 'waitsFor' | 'failure'>

export function adviceFor({ status, blockedBy, waitsFor, failure }: Standing): string | undefined {
  if (status === 'blocked') return (blockedBy && WHEN_BLOCKED[blockedBy]) ?? WHEN_BLOCKED_OTHERWISE
  if (status === 'failed') return whenFailed(failure)
  return status === 'queued' && waitsFor ? WHEN_IN_BULK[waitsFor] : undefined
}
