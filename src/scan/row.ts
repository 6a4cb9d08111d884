import { openClaim } from '../app/claims.ts'
import type { Preview } from '../app/preview.ts'
import {
  currentVerdict,
  type IssueHead,
  isFinished,
  isUndecided,
  type Point,
  pendingPoints,
  recommendationOf,
  type Status,
  samePoint,
} from '../triage/index.ts'

/** The parts of a report, in their order. */
export const GROUPS = {
  ready: 'An agent could take these today',
  question: 'These need an answer first',
  done: 'Already done',
  duplicate: 'Duplicates',
  held: 'Held for another reason',
  failed: 'Not judged',
  skipped: 'Skipped',
} as const

export type Group = keyof typeof GROUPS

export interface RowQuestion extends Pick<Point, 'question' | 'options' | 'quote' | 'today' | 'addressee'> {
  recommendation: string | null
  /** Null for a question that was posted before the scan, since its comment does not record the risk. */
  risk: number | null
  isPosted: boolean
}

/** What a scan says of one issue. `docs/scan.md` describes each field. */
export interface Row {
  issueId: string
  status: Status
  risk: number | null
  question: string | null
  group: Group
  title: string | null
  reason: string
  goal: string | null
  questions: RowQuestion[]
  assumptions: { question: string; text: string | null }[]
  files: string[]
  /** The issues that it duplicates or waits for. */
  related: string[]
  /** The tasks that an issue which is too large could be split into. */
  parts: string[]
  /** What the model could not read, such as a video or the repository. */
  unread: string[]
}

const NO_TEXT = {
  question: null,
  title: null,
  goal: null,
  questions: [],
  assumptions: [],
  files: [],
  related: [],
  parts: [],
  unread: [],
}

export function skippedRow({ key }: IssueHead, reason: string): Row {
  return { issueId: key, status: 'ignored', risk: null, ...NO_TEXT, group: 'skipped', reason }
}

export function failedRow({ key }: IssueHead, reason: string): Row {
  return { issueId: key, status: 'failed', risk: null, ...NO_TEXT, group: 'failed', reason }
}

export function judgedRow(preview: Preview): Row {
  const { status, judgement, steps } = preview
  const { conversation, verdict } = steps
  const { issue } = conversation
  const questions = status === 'waiting' ? questionsOf(preview) : []
  const highestRisk = judgement && Math.max(0, ...judgement.points.map(({ risk }) => risk))
  const { group, reason } = groupOf(preview)
  const outcome = { issueId: issue.key, status, risk: questions[0] ? questions[0].risk : highestRisk, group }

  // A report is passed round, and its readers may have no right to the issue.
  if (issue.restricted || currentVerdict(conversation)?.restricted) {
    return { ...outcome, ...NO_TEXT, reason: `Its text is restricted. See \`issue-triage check ${issue.key}\`.` }
  }
  const blocked = verdict?.kind === 'blocked' ? verdict : undefined
  const readyFiles = status === 'ready' ? (judgement?.files ?? []) : []
  return {
    ...outcome,
    question: questions[0]?.question ?? null,
    title: issue.summary,
    reason,
    goal: judgement?.goal || null,
    questions,
    assumptions: verdict?.kind === 'ready' ? verdict.assumptions : [],
    files: blocked?.reason === 'done' ? blocked.items : readyFiles,
    related: blocked?.issues ?? [],
    parts: blocked?.reason === 'too-large' ? blocked.items : [],
    unread: judgement?.unread ?? [],
  }
}

function groupOf({ status, reason, steps: { conversation, verdict } }: Preview): { group: Group; reason: string } {
  if (status === 'waiting') return { group: 'question', reason }
  if (status === 'queued') return { group: 'failed', reason: 'The model left it undecided.' }
  if (status === 'ready') {
    const claim = openClaim(conversation)
    if (claim) return { group: 'held', reason: `The agent ${claim.post.agent} is working on it.` }
    // With a new verdict to post, the work that was finished is no longer what the issue asks for.
    const isSameOrder = verdict?.number === currentVerdict(conversation)?.post.number
    if (isSameOrder && isFinished(conversation)) return { group: 'done', reason: 'An agent has finished the work.' }
    return { group: 'ready', reason }
  }
  const cause = verdict?.kind === 'blocked' ? verdict.reason : undefined
  return { group: cause === 'done' || cause === 'duplicate' ? cause : 'held', reason }
}

/** The questions that are open or would be asked now, and then those that would wait for their turn. */
function questionsOf({ judgement, steps: { conversation } }: Preview): RowQuestion[] {
  const describe = (point: Point, isPosted: boolean): RowQuestion => ({
    question: point.question,
    options: point.options,
    recommendation: recommendationOf(point),
    quote: point.quote,
    today: point.today,
    addressee: point.addressee,
    risk: judgement?.points.find((rated) => samePoint(rated, point))?.risk ?? null,
    isPosted,
  })
  return [
    ...conversation.questions.filter(isUndecided).map((open) => describe(open, conversation.askedAt.has(open.number))),
    ...pendingPoints(conversation).map((point) => describe(point, false)),
  ]
}

/** The groups that have rows. The riskiest questions come first, and otherwise the order of the search stays. */
export function inGroups(rows: Row[]): { group: Group; heading: string; rows: Row[] }[] {
  return (Object.keys(GROUPS) as Group[])
    .map((group) => {
      const members = rows.filter((row) => row.group === group)
      if (group === 'question') members.sort((a, b) => (b.risk ?? 0) - (a.risk ?? 0))
      return { group, heading: GROUPS[group], rows: members }
    })
    .filter((part) => part.rows.length > 0)
}

/** Rows that share a reason, such as all the resolved issues, are shown as one line. */
export function byReason(rows: Row[]): { reason: string; ids: string[] }[] {
  return [...new Set(rows.map(({ reason }) => reason))].map((reason) => ({
    reason,
    ids: rows.filter((row) => row.reason === reason).map(({ issueId }) => issueId),
  }))
}
