import { assumptionOf, type Conversation, type Recalled, type Translation, translationKey } from '../../triage/index.ts'
import type { Reply } from '../reply.ts'
import { decisionId } from './shown.ts'

/** Ties each translation to the words that are recorded now. An earlier one stays, so that the comment is not reworded. */
export function checkTranslations(
  answered: Conversation,
  { translations }: Reply,
  recalled: Recalled[],
  earlier: Translation[],
): Translation[] {
  const reader = answered.team.reporter?.language
  const closed = answered.questions.filter(({ language }) => language !== reader)
  const outcomes = [
    ...closed.map((each) => ({
      id: String(each.number),
      question: each.question,
      text: each.state === 'decided' ? (each.decision?.text ?? null) : assumptionOf(each),
    })),
    ...recalled.map((each) => ({ ...each, id: decisionId(each) })),
  ]
  return outcomes.flatMap((outcome) => {
    const of = translationKey(outcome)
    const given = translations.find(
      ({ id, question, text }) =>
        id.trim().toUpperCase() === outcome.id.toUpperCase() && question.trim() && text.trim(),
    )
    return (
      earlier.find((one) => one.of === of) ??
      (given && outcome.text ? { of, question: given.question, text: given.text } : [])
    )
  })
}
