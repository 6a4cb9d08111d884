// After an agent has ended a run, a changed goal has the work done again. Models reword, so the change must be people's.
import {
  assumedPoints,
  builtReady,
  type Conversation,
  holdsPassage,
  type Judgement,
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

/** Whether the reply may replace the goal, checks and assumptions. Before any work was done, it always may. */
export function mayChangeOrder(conversation: Conversation, { change }: Reply, proposed: Order): boolean {
  const built = builtReady(conversation)
  if (!built || isEditedSince(conversation, built)) return true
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
