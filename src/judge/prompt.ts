import { languageName } from '../model/language-name.ts'
import type { Image, Part, Prompt } from '../model/prompt.ts'
import { renderPrompt } from '../model/prompt-file.ts'
import type { Comment, Person, RelatedIssue } from '../triage/index.ts'
import {
  assumptionOf,
  type Conversation,
  currentVerdict,
  fingerprintOf,
  isUndecided,
  lastWordOn,
  latestFinding,
  type Question,
  Reply,
  sameLogin,
} from '../triage/index.ts'
import { triageFaults } from './guards.ts'

/** What the model is shown beside the issue's own text. */
export interface Material {
  related: (RelatedIssue & { relation: 'parent' | 'mentioned' })[]
  documents: { name: string; text: string }[]
  pictures: { name: string; images: Image[] }[]
  unread: string[]
}

export const NO_MATERIAL: Material = { related: [], documents: [], pictures: [], unread: [] }

const OUR_TAGS = /<(?=\/?(?:team|notes|related|issue|file|image|unread|comment|question|ready)\b)/gi

/** People's text goes in as it is, but cannot close its tag and pose as someone else's. */
const asData = (value: unknown) => String(value).replace(OUR_TAGS, '&lt;')

const shown = (person: Person | undefined) => person && { ...person, language: languageName(person.language) }

export function triagePrompt(conversation: Conversation, material: Material = NO_MATERIAL): Prompt<Reply> {
  const { issue, team, questions } = conversation
  const people = { description: issue.project.description, members: team.members.map(shown) }
  // Rules that only some calls need stay out of the prefix that all calls share.
  const stage = {
    asked: questions.length > 0,
    replies: questions.some((question) => isInPlay(conversation, question)),
    ready: currentVerdict(conversation)?.post.kind === 'ready',
  }
  const parts = issueParts(conversation, material)
  return {
    name: 'triage',
    system: renderPrompt('triage'),
    stable: renderPrompt('triage-team', { ...people, agents: team.agents, notes: team.notes }, asData),
    content: parts.with(-1, `${parts.at(-1)}\n\n${renderPrompt('triage-stage', stage)}`),
    schema: Reply,
    faults: (reply) => triageFaults(conversation, reply),
  }
}

/** The issue as a model sees it. The text is one part, and last, since a server that cuts a prompt drops the first. */
export function issueParts(conversation: Conversation, material: Material): Part[] {
  const { issue, team } = conversation
  const values = {
    ...material,
    summary: issue.summary,
    description: issue.description,
    reporter: shown(team.reporter),
    lead: shown(team.lead),
    thread: threadOf(conversation),
  }
  const pictures = material.pictures.flatMap(({ name, images }) => [`<image>${asData(name)}</image>`, ...images])
  return [...pictures, renderPrompt('triage-issue', values, asData)]
}

/** Whether people have written anything that could answer the question, or correct it. */
const isInPlay = (conversation: Conversation, question: Question) =>
  latestFinding(conversation, lastWordOn(question)) !== undefined

/** Comments, questions and the standing `ready`, in the order in which they were written. */
function threadOf(conversation: Conversation) {
  const { remarks, questions, askedAt } = conversation
  const entries: { at: number; remark?: Comment; question?: Question; ready?: object }[] = [
    ...remarks.map((remark) => ({ at: remark.created, remark })),
    ...questions.map((question) => ({ at: askedAt.get(question.number) ?? 0, question })),
    ...readyEntry(conversation),
  ].sort((a, b) => a.at - b.at)

  return entries.map(({ remark, question, ready }, index) => ({
    comment: remark && commentView(conversation, remark, entries[index - 1]?.question),
    asked: question && questionView(conversation, question),
    ready,
  }))
}

function readyEntry(conversation: Conversation) {
  const verdict = currentVerdict(conversation)
  if (verdict?.post.kind !== 'ready' || verdict.restricted) return []
  const { goal, acceptance, waived, basis } = verdict.post
  const before = conversation.remarks.filter(({ created }) => created < verdict.updated)
  const edited = fingerprintOf({ ...conversation, remarks: before }) !== basis.fingerprint
  return [
    { at: verdict.updated, ready: { goal, checks: acceptance, waived: waived.map((point) => point.question), edited } },
  ]
}

/** A short reply that has drifted from its question gets the question repeated beside it. */
function commentView(
  { questions, askedAt }: Conversation,
  { author, text, created, updated }: Comment,
  above?: Question,
) {
  const awaited = questions.findLast(
    (one) => isUndecided(one) && sameLogin(one.addressee, author) && (askedAt.get(one.number) ?? 0) < created,
  )
  return { author: author ?? 'unknown', text, after: awaited !== above && awaited, edited: updated > created }
}

function questionView(conversation: Conversation, question: Question) {
  const { number, addressee, state, decision, options, recommended } = question
  const isOpen = isUndecided(question)
  // A correction may name another option by its number.
  const showsOptions = isOpen || (state !== 'replaced' && state !== 'moot' && isInPlay(conversation, question))
  const assumed = state === 'replaced' ? null : assumptionOf(question)
  return {
    number,
    addressee,
    question: question.question,
    state: isOpen ? 'open' : state === 'decided' ? `decided${decision?.by ? ` by ${decision.by}` : ''}` : 'withdrawn',
    options: (showsOptions ? options : []).map((text, at) => ({
      at: at + 1,
      text,
      recommended: isOpen && at + 1 === recommended,
    })),
    outcome: !isOpen && (state === 'decided' ? decision?.text : assumed && `assumed: ${assumed}`),
  }
}
