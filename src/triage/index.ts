// The rules of triage: pure functions from an issue to what should stand on it. Other folders import only this file.
export { isUnfounded } from './answers.ts'
export {
  basisOf,
  bodyOf,
  type Conversation,
  currentVerdict,
  fingerprintOf,
  type Posted,
  postsOf,
} from './conversation.ts'
export { buildConversation, currentReady, decide, type Outcome, type Status } from './decide.ts'
export type { Write } from './diff.ts'
export { lastWordOn, latestFinding, wasWritten } from './evidence.ts'
export { countedQuestions, pendingPoints, toQuestion } from './held.ts'
export {
  type Attachment,
  type Comment,
  draftIssue,
  type Issue,
  type IssueHead,
  type Project,
  type RelatedIssue,
} from './issue.ts'
export { addresseeOf, toJudgement } from './judgement.ts'
export {
  type Blocked,
  isUndecided,
  type Judgement,
  keyOf,
  NOTHING_SAVED,
  type Notice,
  type Point,
  Post,
  type Question,
  type Ready,
  SavedState,
} from './posts.ts'
export { remember } from './recall.ts'
export { Reply } from './reply.ts'
export type { RunNotice } from './run-notices.ts'
export { availableAgents, isOurs, type Person, type Settings, teamHash, whyIgnored } from './team.ts'
export { hashOf, sameLogin, wordsOf } from './text.ts'
export { assumptionOf, recommendationOf } from './verdicts.ts'
export { afterWeekdayTime } from './weekdays.ts'
