// Models reword, and follow whoever spoke last. So what the work must achieve changes only on the word of those with a say.
import {
  assumedPoints,
  builtReady,
  type Conversation,
  holdsPassage,
  inputsOf,
  isOutdated,
  isSameText,
  type Judgement,
  keptVerdict,
  ownWords,
  recommendationOf,
  wordsOf,
} from '../../triage/index.ts'
import type { Reply } from '../reply.ts'
import { isEditedSince } from '../thread.ts'

/** Shorter words are mostly grammar. Endings differ, so words are compared by their first letters. */
const LEAST_LETTERS = 4
const STEM_LETTERS = 5

type Order = Pick<Judgement, 'goal' | 'acceptance' | 'points'>

function stemsOf(texts: (string | null)[]): Set<string> {
  const words = wordsOf(texts.join('\n')).split(' ')
  const telling = words.filter((word) => word.length >= LEAST_LETTERS || /\p{N}/u.test(word))
  return new Set(telling.map((word) => word.slice(0, STEM_LETTERS)))
}

const linesOf = ({ goal, acceptance, points }: Order) => [
  goal,
  ...acceptance,
  ...points.filter(({ tier }) => tier === 'assume').map(recommendationOf),
]

/** Whether all that is new since the last judgement is comments by people with no say on the issue. */
export function haveOnlyPassersByWritten(conversation: Conversation): boolean {
  const { judgement, remarks, team, issue } = conversation
  const basis = judgement?.basis
  if (!basis || basis.settled !== inputsOf(conversation).settled) return false
  if (judgement.recalled.some((decision) => isOutdated(issue, decision))) return false
  const lastWithSay = remarks.findLastIndex(({ author }) => team.isOnTeam(author) || author === issue.reporter)
  // The judgement saw the remarks up to some point, and its hash tells which.
  return remarks.some(
    (_, count) => count > lastWithSay && isSameText({ ...conversation, remarks: remarks.slice(0, count) }, basis),
  )
}

/** Whether the reply may replace the goal, checks and assumptions. After a run, any change has the work done again. */
export function mayChangeOrder(conversation: Conversation, { change }: Reply, proposed: Order): boolean {
  const built = builtReady(conversation)
  if (!built) return !(keptVerdict(conversation)?.post.kind === 'ready' && haveOnlyPassersByWritten(conversation))
  if (isEditedSince(conversation, built)) return true
  const { issue, remarks, team } = conversation
  const newWords = remarks
    .filter(({ author, updated }) => updated > built.created && team.speaksForIssue(author))
    .map(({ text }) => ownWords(text))
  if (change && newWords.some((text) => holdsPassage(text, change))) return true

  // With no evidence from the model, what it added or dropped must share a word with what people wrote.
  const before = linesOf({ ...built.post, points: assumedPoints(conversation) })
  const after = linesOf(proposed)
  const [known, kept, said] = [
    stemsOf([...before, issue.summary, issue.description]),
    stemsOf(after),
    stemsOf(newWords),
  ]
  const added = [...kept].filter((stem) => !known.has(stem))
  const dropped = after.length < before.length ? [...stemsOf(before)].filter((stem) => !kept.has(stem)) : []
  return [...added, ...dropped].some((stem) => said.has(stem))
}
