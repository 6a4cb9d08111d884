import { readMarker } from '../youtrack/comments/marker.ts'
import type { ModelCall } from './sandbox/model.ts'
import type { SandboxIssue } from './sandbox/tracker.ts'
import type { Story } from './story.ts'

const NOTHING_TO_SAY = { answers: [], goal: null, acceptance: [], feasible: true, questions: [] }

/** What stands in for the model. `second` is the issue that a visitor answers, once it has been filed. */
export function scriptedReply(story: Story, { body, text }: ModelCall, second?: SandboxIssue): object | undefined {
  const prompt = body.response_format?.json_schema?.name ?? ''
  if (prompt !== 'triage') return story.script.work[prompt]
  // The request may show the other issue too, as a similar one.
  const summary = /<issue\b[^>]*>\n(.*)/.exec(text)?.[1]
  const reply = second && summary === second.summary ? aboutSecond(story, second) : aboutFirst(story, text)
  return { ...NOTHING_TO_SAY, ...reply }
}

function aboutFirst({ script, typed }: Story, request: string): object {
  if (!request.includes(script.look.until)) return { look: script.look.files }
  return request.includes(`>${typed.ann}<`) ? script.settled : script.unclear
}

/** A script cannot understand a visitor, so it takes their words as the decision. The service binds a number itself. */
function aboutSecond({ script }: Story, { comments, tags }: SandboxIssue): object {
  if (!comments.some(({ text }) => readMarker(text))) return script.secondUnclear
  const words = comments.findLast(({ text }) => !readMarker(text))?.text ?? ''
  const isAnswer = tags.includes('triage: waiting') && /\p{L}/u.test(words)
  const answers = isAnswer ? [{ question: 1, status: 'answered', evidence: words, decision: words }] : []
  return { ...script.secondSettled, answers }
}
