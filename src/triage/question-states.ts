import type { Question, QuestionState } from './records.ts'

export type QuestionEvent =
  /** Someone who has a say gave an answer, or corrected one. */
  | 'answer'
  /** What people wrote leaves nothing to ask. */
  | 'makeMoot'
  /** The words behind its outcome were edited, deleted, restricted, taken back or disputed, perhaps before it was written. */
  | 'reopen'
  /** Another question was posted in its place, or its own words had to be removed. */
  | 'replace'
  /** Someone wrote `ready`. */
  | 'overrule'
  | 'deleteComment'
  /** A person has one open question at a time, and their others wait. */
  | 'waitForTurn'
  | 'takeTurn'

/** Every way in which a question can change its state. An event that is not listed for a state changes nothing. */
export const TRANSITIONS: Record<QuestionState, Partial<Record<QuestionEvent, QuestionState>>> = {
  open: {
    answer: 'decided',
    makeMoot: 'moot',
    replace: 'replaced',
    overrule: 'overruled',
    deleteComment: 'deleted',
    waitForTurn: 'queued',
    reopen: 'open',
  },
  // The stored name of "undecided, but behind its addressee's open question". It is not an issue's status `queued`.
  queued: {
    answer: 'decided',
    makeMoot: 'moot',
    replace: 'replaced',
    overrule: 'overruled',
    deleteComment: 'deleted',
    takeTurn: 'open',
    reopen: 'queued',
  },
  decided: { answer: 'decided', makeMoot: 'moot', replace: 'replaced', reopen: 'queued' },
  moot: { answer: 'decided', replace: 'replaced', reopen: 'queued' },
  overruled: { answer: 'decided', replace: 'replaced', reopen: 'queued' },
  deleted: { answer: 'decided', replace: 'replaced', reopen: 'deleted' },
  replaced: { reopen: 'queued' },
}

export const allows = ({ state }: Question, event: QuestionEvent): boolean => event in TRANSITIONS[state]

/** The question after the event, with the changes that go with it; or as it was, if the table has no such move. */
export function transition(question: Question, event: QuestionEvent, changes: Partial<Question> = {}): Question {
  const state = TRANSITIONS[question.state][event]
  return state ? { ...question, ...changes, state } : question
}

export const isUndecided = ({ state }: Pick<Question, 'state'>): boolean => state === 'open' || state === 'queued'

/** Whether the question was closed by losing its comment or its words. */
export const isGone = ({ state, removed }: Question): boolean => state === 'deleted' || removed
