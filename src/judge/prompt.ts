import { languageName } from '../model/language-name.ts'
import type { Part, Prompt } from '../model/prompt.ts'
import { renderPrompt } from '../model/prompt-file.ts'
import {
  assumedPoints,
  bodyOf,
  builtReady,
  type Conversation,
  countedQuestions,
  hasAgentWorked,
  isUndecided,
  keptVerdict,
  type Person,
  pendingPoints,
  recommendationOf,
} from '../triage/index.ts'
import { renderData } from './as-data.ts'
import type { Material } from './context/index.ts'
import { Reply } from './reply.ts'
import { hasLaterText, threadOf } from './thread.ts'

const MOST_UNREAD_SHOWN = 30
/** The prompt lists at most this many points, so the limit matters only when fewer questions are left. */
const MOST_POINTS = 4

const withLanguageName = (person: Person | undefined) =>
  person && { ...person, language: languageName(person.language) }

/** The parts that all calls share come first, since providers cache a prefix. */
export function triagePrompt(conversation: Conversation, material: Material, canLook: boolean): Prompt<Reply> {
  const { issue, team } = conversation
  const { code } = material
  const members = team.members.map(withLanguageName)
  const overview = code ? [renderData('code', code)] : []
  const ending = [
    ...(code?.looks.map((look) => renderData('code', { ...look, map: null })) ?? []),
    renderData('last', { last: lastJudgement(conversation) }),
    renderPrompt('triage/rules', rulesFor(conversation, material, canLook)),
  ]
  return {
    name: 'triage',
    system: renderPrompt('triage/system'),
    stable: renderData('team', {
      description: issue.project.description,
      members,
      agents: team.agents,
      notes: team.notes,
    }),
    content: issueParts(conversation, material, overview, ending),
    schema: Reply,
  }
}

/** The issue as a model sees it. The text is one part, and last, since a server that cuts a prompt drops the first. */
export function issueParts(
  conversation: Conversation,
  { items, unread }: Material,
  before: string[] = [],
  after: string[] = [],
): Part[] {
  const { issue, team } = conversation
  const pictures = items.flatMap(({ text = '', images }) => (images ? [text, ...images] : []))
  const own = renderData('issue', {
    summary: issue.summary,
    description: bodyOf(issue).slice(issue.summary.length + 1),
    reporter: withLanguageName(team.reporter),
    lead: withLanguageName(team.lead),
    unread: unread.slice(0, MOST_UNREAD_SHOWN),
    moreUnread: unread.length > MOST_UNREAD_SHOWN && unread.length - MOST_UNREAD_SHOWN,
    thread: threadOf(conversation),
  })
  const texts = items.flatMap(({ text, images }) => (images || !text ? [] : text))
  return [...pictures, [...before, ...texts, own, ...after].filter(Boolean).join('\n\n')]
}

/** What the model said last time, so that it need not write again what still holds. */
function lastJudgement(conversation: Conversation) {
  const { judgement, waived } = conversation
  if (!judgement?.goal) return null
  const assumed = assumedPoints(conversation).map((point) => ({ ...point, text: recommendationOf(point) }))
  const { goal, acceptance, files } = judgement
  return { goal, acceptance, files: files.join(', '), pending: pendingPoints(conversation), assumed, waived }
}

/** Which of the rules in `prompts/triage/rules.md` this call needs. */
function rulesFor(conversation: Conversation, { items, code }: Material, canLook: boolean) {
  const { questions, remarks, team, settings, overrule } = conversation
  const reader = team.reporter?.language ?? settings.language
  const languages = new Set(['en', settings.language, ...team.members.map(({ language }) => language)])
  const replies = questions.some((question) => hasLaterText(conversation, question))
  const mayClose = replies || !questions.some(isUndecided)
  const decisions = items.some((item) => item.decisions?.length)
  const lacksKeywords = !conversation.judgement?.keywords.length
  const questionsLeft = Math.max(0, settings.questions.max - countedQuestions(conversation))
  const lifted = overrule?.grounds.filter((ground) => !ground.startsWith('dependency')) ?? []
  return {
    code: code !== null,
    canLook,
    mayBeDone: code !== null && !hasAgentWorked(conversation),
    mayBeDuplicate: items.some(({ issue }) => issue && !issue.resolved),
    lifted: lifted.map((ground) => ground.replace(/^postponed.*/, 'postponed')).join(', '),
    related: items.some(({ issue }) => issue),
    dependsOn: conversation.issue.links.some(({ kind }) => kind === 'dependsOn'),
    decisions,
    asked: questions.length > 0,
    replies,
    remarks: remarks.length > 0,
    last: lastJudgement(conversation) !== null,
    ready: keptVerdict(conversation)?.post.kind === 'ready',
    built: builtReady(conversation) !== undefined,
    minRisk: settings.questions.minRisk,
    manyLanguages: team.members.some(({ language }) => language !== reader),
    nearLimit: questionsLeft < MOST_POINTS - 1 &&
      team.members.some(({ language }) => language !== team.lead?.language) && { questionsLeft },
    translateInto:
      (decisions || (mayClose && questions.some(({ language }) => language !== reader))) && languageName(reader),
    keywordsIn: (lacksKeywords || (questions.length > 0 && mayClose)) && [...languages].map(languageName).join(', '),
    lacksKeywords,
  }
}
