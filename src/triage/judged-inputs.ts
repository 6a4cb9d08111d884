// The one notion of what the model has seen: a judgement records its inputs as hashes, and holds while they match.
import { type Conversation, currentVerdict, hasRunEnded, lastCommand } from './conversation.ts'
import type { Issue } from './issue.ts'
import { isUndecided } from './question-states.ts'
import type { JudgedInputs } from './records.ts'
import { isOutdated } from './sources.ts'
import { projectSettings, teamHash } from './team.ts'
import { hashOf } from './text.ts'

const removedNumbers = ({ questions }: Conversation) =>
  questions.filter(({ removed }) => removed).map(({ number }) => number)

/** Restricting a question counts as a change, so that the judgement which holds its words is not used again. */
export function fingerprintOf(conversation: Conversation): string {
  const { issue, remarks, files } = conversation
  return hashOf(
    `${issue.summary}\n${issue.description}`,
    remarks.map(({ id, text }) => [id, text]),
    files.map(({ id }) => id).sort(),
    removedNumbers(conversation),
  )
}

export function contextHashOf({ textFields, links }: Issue): string {
  const filled = textFields.filter(({ text }) => text.trim()).map(({ name, text }) => `${name}\n${text}`)
  // The model sees nothing of a restricted or foreign issue, but a link to one can still hold this issue.
  const telling = links
    .filter(({ isReadable, kind }) => isReadable || kind === 'dependsOn' || kind === 'duplicates')
    .map(({ kind, id }) => `${kind} ${id}`)
  return hashOf(filled.sort(), telling.sort())
}

const hasCode = ({ issue, settings }: Conversation) => projectSettings(settings, issue.project).repository.length > 0

/** A guest may have no right to the code, and could draw it out with questions. */
export function isCodeWithheld(conversation: Conversation): boolean {
  const { issue, team } = conversation
  return hasCode(conversation) && team.isGuest(issue.reporter) && !team.assignedToAgent
}

/** What a call made now would see. */
export function inputsOf(conversation: Conversation): JudgedInputs {
  const { questions, settings, issue } = conversation
  const closed = questions.filter((question) => !isUndecided(question))
  return {
    fingerprint: fingerprintOf(conversation),
    context: contextHashOf(issue),
    settled: hashOf(closed.map(({ number, state, decision }) => [number, state, decision?.text])),
    recheck: lastCommand(conversation, 'recheck')?.comment.id ?? null,
    team: teamHash(settings, issue.project),
    removed: removedNumbers(conversation),
    codeWithheld: isCodeWithheld(conversation),
    codeAwaited: hasCode(conversation) && issue.links.some(({ kind, resolved }) => kind === 'dependsOn' && !resolved),
  }
}

/** Whether the text fields and links are as `recorded`. With no record, they count from when they were first seen. */
export function isSameContext({ issue, saved }: Conversation, recorded: string | null): boolean {
  const known = recorded ?? saved.firstContext
  return known === null || known === contextHashOf(issue)
}

/** Whether people have written nothing since `seen`, other than commands and picks of an option. */
export function isSameText(conversation: Conversation, seen: JudgedInputs): boolean {
  const now = inputsOf(conversation)
  const hasGainedCode = (seen.codeWithheld && !now.codeWithheld) || (seen.codeAwaited && !now.codeAwaited)
  if (hasGainedCode || seen.fingerprint !== now.fingerprint || seen.recheck !== now.recheck) return false
  return isSameContext(conversation, seen.context)
}

/** Whether the last judgement saw what people have written. Where the team is why it is blocked, the team counts too. */
export function hasSeenText(conversation: Conversation): boolean {
  const { judgement } = conversation
  if (!judgement?.basis || !isSameText(conversation, judgement.basis)) return false
  // Work that is done stays as it was built, whatever is decided next door.
  if (!hasRunEnded(conversation) && judgement.recalled.some((decision) => isOutdated(conversation.issue, decision)))
    return false
  const verdict = currentVerdict(conversation)?.post
  const dependsOnTeam =
    judgement.obstacle !== null ||
    (verdict?.kind === 'blocked' && ['infeasible', 'noAgent', 'limit', 'nobodyToAsk'].includes(verdict.reason))
  return !dependsOnTeam || judgement.basis.team === inputsOf(conversation).team
}

/** Whether the last judgement saw the outcome of every closed question. Only such a judgement can say `ready`. */
export const hasSeenAnswers = (conversation: Conversation): boolean =>
  conversation.judgement?.basis?.settled === inputsOf(conversation).settled
