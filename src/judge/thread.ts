// The issue's comments, questions and verdict, as values for `prompts/triage/issue.md`.
import {
  assumptionOf,
  type Comment,
  type Conversation,
  fingerprintOf,
  isSameContext,
  isUndecided,
  keptVerdict,
  latestText,
  type Posted,
  postsOf,
  type Question,
  type Ready,
  sameLogin,
  timeAsked,
} from '../triage/index.ts'

/** Whether people have written anything that could answer the question, or correct it. */
export const hasLaterText = (conversation: Conversation, question: Question): boolean =>
  latestText(conversation, question) !== undefined

/** Whether the issue's own text, fields, links or files may have changed since the `ready` comment was confirmed. */
export function isEditedSince(conversation: Conversation, { post, updated }: Posted<Ready>): boolean {
  const remarks = conversation.remarks.filter(({ created }) => created < updated)
  const isSameText = fingerprintOf({ ...conversation, remarks }) === post.basis.fingerprint
  return !isSameText || !isSameContext(conversation, post.basis.context)
}

/** In the order in which they were written. */
export function threadOf(conversation: Conversation) {
  const { remarks, questions } = conversation
  const verdict = keptVerdict(conversation)
  const responses = postsOf(conversation, 'notice').flatMap(({ post, created, restricted }) =>
    post.about === 'response' && post.text && !restricted && !conversation.leakingKeys.includes(post.key)
      ? { at: created, response: post }
      : [],
  )
  const entries: { at: number; remark?: Comment; question?: Question; response?: object; ready?: object }[] = [
    ...remarks.map((remark) => ({ at: remark.created, remark })),
    ...questions
      .filter(({ removed }) => !removed)
      .map((question) => ({ at: timeAsked(conversation, question), question })),
    ...responses,
  ]
  if (verdict?.post.kind === 'ready') {
    entries.push({
      at: verdict.updated,
      ready: { edited: isEditedSince(conversation, { ...verdict, post: verdict.post }) },
    })
  }
  entries.sort((a, b) => a.at - b.at)

  return entries.map(({ remark, question, response, ready }, index) => ({
    comment: remark && commentView(conversation, remark, entries[index - 1]?.question),
    asked: question && questionView(conversation, question),
    response,
    ready,
  }))
}

/** A short reply that has drifted from its question gets the question repeated beside it. */
function commentView(conversation: Conversation, { author, text, created, updated }: Comment, above?: Question) {
  const awaited = conversation.questions.findLast(
    (one) => isUndecided(one) && sameLogin(one.addressee, author) && timeAsked(conversation, one) < created,
  )
  return {
    author: author ?? 'unknown',
    text,
    after: awaited !== above && awaited,
    edited: updated > created,
    outsider: !conversation.team.speaksForIssue(author),
  }
}

function questionView(conversation: Conversation, question: Question) {
  const { number, addressee, state, decision, options, recommended } = question
  const isOpen = isUndecided(question)
  // A correction may name another option by its number.
  const showsOptions = isOpen || (state !== 'replaced' && state !== 'moot' && hasLaterText(conversation, question))
  const assumed = state === 'replaced' ? null : assumptionOf(question)
  const decided = decision?.by ? `decided by ${decision.by}` : 'decided'
  return {
    number,
    addressee,
    question: question.question,
    state: isOpen ? 'open' : state === 'decided' ? decided : 'withdrawn',
    options: (showsOptions ? options : []).map((text, at) => ({
      at: at + 1,
      text,
      recommended: isOpen && at + 1 === recommended,
    })),
    outcome: !isOpen && (state === 'decided' ? decision?.text : assumed && `assumed: ${assumed}`),
  }
}
