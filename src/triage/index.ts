// The rules of triage: pure functions from an issue to what should stand on it. Other folders import only this file.
export { answersTo } from './apply-answers.ts'
export { countedQuestions, toQuestion } from './ask.ts'
export { type Assessment, assess } from './assess.ts'
export { buildConversation } from './build.ts'
export {
  type BuiltConversation,
  type Conversation,
  currentVerdict,
  type Posted,
  postsOf,
  timeAsked,
} from './conversation.ts'
export { currentReady, decide, isFinished, type NextSteps, removalWrites } from './decide.ts'
export type { Write } from './diff.ts'
export { type Finding, findEvidence, latestText, textVersionOf, wasWritten } from './evidence.ts'
export { grounds, hasAgentWorked, holdApplies, liftedPostponementAt } from './holds.ts'
export {
  type Account,
  type Attachment,
  bodyOf,
  type Comment,
  DRAFT_ID,
  draftIssue,
  type Field,
  type Issue,
  type IssueHead,
  type Link,
  NO_PROJECT,
  type Project,
} from './issue.ts'
export { fingerprintOf, inputsOf, isCodeWithheld, isSameContext, isSameText } from './judged-inputs.ts'
export { applyOverrule } from './overrule.ts'
export { ownWords } from './own-words.ts'
export { assumedPoints, assumptionOf, pendingPoints, recommendationOf } from './points.ts'
export { type Blocked, keyOf, NOTHING_SAVED, type Notice, Post, type Ready, SavedState } from './posts.ts'
export { allows, isUndecided } from './question-states.ts'
export type {
  Answer,
  CodeRead,
  Decision,
  Hold,
  Judgement,
  Point,
  Question,
  RatedPoint,
  Recalled,
  Translation,
} from './records.ts'
export { UNREAD } from './records.ts'
export { wordingOf } from './remove-restricted.ts'
export * from './run-notices.ts'
export { samePoint } from './same-point.ts'
export { toSavedState } from './saved-state.ts'
export { hasOurPosts, urgencyOf, whyIgnored } from './scope.ts'
export {
  createSourceFinder,
  isOutdated,
  isRestrictedSource,
  readOutsideSource,
  type Source,
  sourceIds,
  sourcesOf,
  sourcesOfDecision,
} from './sources.ts'
export { availableAgents, isOurs, type Person, projectSettings, type Settings, teamHash } from './team.ts'
export { hashOf, holdsPassage, sameLogin, wordsOf } from './text.ts'
export { builtReady, keptVerdict, runIdOf, translationKey } from './verdicts.ts'
export { afterWeekdayTime } from './weekdays.ts'

/** An issue's status, as `GET /issues/:id` gives it. `app/status.ts` derives it. */
export type Status = 'queued' | 'ignored' | 'waiting' | 'blocked' | 'ready' | 'paused' | 'failed'
