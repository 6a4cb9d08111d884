import { applyAnswers } from './apply-answers.ts'
import { bindNumbers } from './bind-numbers.ts'
import { bindReactions } from './bind-reactions.ts'
import type { BuiltConversation } from './conversation.ts'
import { checkEvidence } from './evidence.ts'
import type { Issue } from './issue.ts'
import type { SavedState } from './posts.ts'
import { readFromComments } from './read-comments.ts'
import { removeRestrictedText } from './remove-restricted.ts'
import type { Settings } from './team.ts'

/** What has been said and settled on an issue so far. */
export function buildConversation(issue: Issue, saved: SavedState, settings: Settings): BuiltConversation {
  const read = readFromComments(issue, saved, settings)
  const cleaned = removeRestrictedText(read)
  const checked = checkEvidence(cleaned)
  const answered = applyAnswers(checked)
  const reacted = bindReactions(answered)
  return bindNumbers(reacted)
}
