import {
  type Conversation,
  createSourceFinder,
  type Judgement,
  type RatedPoint,
  readOutsideSource,
  type Source,
  sourceIds,
  sourcesOfDecision,
  wordingOf,
} from '../../triage/index.ts'
import type { Material } from '../context/index.ts'
import { textsOf } from '../context/source.ts'
import { decisionId } from './shown.ts'

function sourceFinderFor(conversation: Conversation, shown: Source[]): (texts: (string | null)[]) => string[] {
  const { issue, remarks, team } = conversation
  const names = [
    ...team.members.map(({ login }) => login),
    ...issue.accounts.flatMap(({ login, fullName }) => [login, fullName]),
  ]
  const fields = issue.textFields.map(({ name, text }) => ({ id: sourceIds.field(name), text }))
  const isOutside = ({ id }: Source) => readOutsideSource(id) !== undefined
  const findOwn = createSourceFinder([issue.summary, issue.description, ...names].join('\n'), [
    ...remarks,
    ...fields,
    ...shown.filter((source) => !isOutside(source)),
  ])
  // What people say on this issue is theirs to say, even if another issue says it too.
  const findOutside = createSourceFinder([...textsOf(conversation), ...names].join('\n'), shown.filter(isOutside))
  return (texts) => [...findOwn(texts), ...findOutside(texts)]
}

/** Notes whose words each part of a judgement repeats, so that it can be taken back if they are restricted later. */
export function withSources(
  conversation: Conversation,
  judgement: Judgement,
  { items }: Material,
  earlier: string[],
): Judgement {
  const { files } = conversation
  const find = sourceFinderFor(
    conversation,
    items.flatMap(({ sources }) => sources),
  )
  const images = items.flatMap(({ imageSource }) => imageSource ?? [])
  const sourcesOf = (texts: (string | null)[]) => [...find(texts), ...images]
  // A question names the files that could not be read, and a name can be as telling as the file.
  const named = files
    .filter(({ name }) => judgement.unread.some((unread) => unread.startsWith(name)))
    .map(({ id }) => id)

  const withOwn = (point: RatedPoint): RatedPoint => ({
    ...point,
    sources: point.sources ?? { quote: [...find([point.quote]), ...named], wording: sourcesOf(wordingOf(point)) },
  })
  const points = judgement.points.map(withOwn)
  const answers = judgement.answers.map((answer) => {
    const { text, sources, source } = answer.decision
    // Restating the question's own words draws on nothing new, and the evidence is watched anyway.
    const question = conversation.questions.find(({ number }) => number === answer.question)
    const drawnOn = question?.options.includes(text) ? [] : find([text]).filter((id) => id !== source?.id)
    return { ...answer, decision: { ...answer.decision, sources: [...new Set([...sources, ...drawnOn])] } }
  })
  const response = judgement.response && { ...judgement.response, sources: sourcesOf([judgement.response.text]) }

  const { goal, acceptance, obstacle, hold, keywords, translations, recalled } = judgement
  const all = [
    ...earlier,
    ...named,
    ...sourcesOf([goal, ...acceptance, obstacle, hold?.text ?? null, ...(hold?.items ?? []), ...keywords]),
    ...find(translations.map(({ text }) => text)),
    ...(hold?.issue ? [sourceIds.issue(hold.issue)] : []),
    ...items
      .flatMap(({ decisions = [] }) => decisions)
      .filter((shown) => recalled.some((one) => decisionId(one) === decisionId(shown)))
      .flatMap(({ sources }) => sources),
    ...points.flatMap(({ sources }) => [...(sources?.quote ?? []), ...(sources?.wording ?? [])]),
    ...(response?.sources ?? []),
    ...answers.flatMap(({ decision }) => sourcesOfDecision(decision)),
  ]
  return { ...judgement, points, answers, response, sources: [...new Set(all)] }
}

/** The ids of the issue's own comments, files and text fields that the model is shown. */
export function seenSources({ issue, remarks }: Conversation, { items }: Material): string[] {
  const files = items
    .flatMap(({ sources }) => sources)
    .filter(({ id }) => issue.attachments.some((file) => file.id === id))
  const fields = issue.textFields.filter(({ text }) => text.trim()).map(({ name }) => sourceIds.field(name))
  return [...new Set([...[...remarks, ...files].map(({ id }) => id), ...fields])]
}
