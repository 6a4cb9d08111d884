// The model may name only the files, issues and decisions that it was shown.
import { isInMap } from '../../code/index.ts'
import {
  bodyOf,
  type Conversation,
  grounds,
  type Hold,
  holdsPassage,
  liftedPostponementAt,
  ownWords,
  type Recalled,
} from '../../triage/index.ts'
import { allExcerpts } from '../context/code.ts'
import type { Material } from '../context/index.ts'
import type { Reply } from '../reply.ts'
import { haveOnlyPassersByWritten } from './change.ts'

const MOST_FILES = 10

const wasRead = ({ code }: Material, path: string) => allExcerpts(code).some((excerpt) => excerpt.path === path)

/** The map is enough to tell that a schema or a translation file must change. */
export function checkFiles(named: string[], material: Material, shownBefore: string[] = []): string[] {
  const { code } = material
  const isShown = (path: string) =>
    wasRead(material, path) || shownBefore.includes(path) || (code !== null && isInMap(code.map, path))
  const paths = named.map((name) =>
    name
      .trim()
      .replace(/^\.\//, '')
      .replace(/:\d+(-\d+)?$/, ''),
  )
  // With several repositories, the model may put a repository's name first.
  const names = code?.codebase.commits.map(({ repository }) => `${repository}/`) ?? []
  const inRepository = (path: string) =>
    path.slice(isShown(path) ? 0 : names.find((name) => path.startsWith(name))?.length)
  return [...new Set(paths.map(inRepository))].filter(isShown).slice(0, MOST_FILES)
}

export const decisionId = ({ issue, number }: Recalled): string => `${issue}#${number}`

/** The model names one decision, such as DEMO-3#2, or all that it was shown of an issue. */
export function checkRecalled({ recalled }: Reply, { items }: Material): Recalled[] {
  const named = recalled.map((id) => id.trim().toUpperCase())
  const isNamed = (decision: Recalled) =>
    [decision.issue, decisionId(decision)].some((id) => named.includes(id.toUpperCase()))
  return items
    .flatMap(({ decisions = [] }) => decisions)
    .filter(isNamed)
    .map(({ issue, number, question, text, by }) => ({ issue, number, question, text, by }))
}

/** A hold with no ground that code can find is no hold. */
export function checkHold(conversation: Conversation, { hold, files }: Reply, material: Material): Hold | null {
  if (!hold) return null
  const { issue, team } = conversation
  const toReporter = {
    reason: hold.reason,
    text: hold.text.trim(),
    to: team.reporter?.login ?? null,
    issue: null,
    items: [],
  }
  switch (hold.reason) {
    case 'done': {
      // A file's name does not show what it does.
      const items = checkFiles(files, material).filter((path) => wasRead(material, path))
      return items.length > 0 ? { ...toReporter, items, ground: grounds.done() } : null
    }
    case 'duplicate': {
      const other = material.items.find(
        (item) => item.issue?.key.toUpperCase() === hold.issue?.trim().toUpperCase(),
      )?.issue
      const isOriginal = other && !other.resolved && other.created < issue.created && !other.isHeldAsDuplicate
      return isOriginal ? { ...toReporter, issue: other.key, ground: grounds.duplicate(other.key) } : null
    }
    case 'postponed': {
      const said = hold.evidence && whoSaid(conversation, hold.evidence)
      return said ? { ...toReporter, to: said.author, ground: grounds.postponed(said.id) } : null
    }
    case 'too-large': {
      const items = hold.parts.map((part) => part.trim()).filter(Boolean)
      return { ...toReporter, to: team.lead?.login ?? null, items, ground: grounds.tooLarge() }
    }
  }
}

/** The comment or the decision of the reporter or of someone on the team that holds these words; or else the issue's own text. */
function whoSaid(conversation: Conversation, evidence: string): { id: string; author: string | null } | undefined {
  const { issue, remarks, questions, team } = conversation
  const liftedAt = liftedPostponementAt(conversation)
  // Whoever picks the option "Wait" with a number or a reaction has said it too.
  const choices = questions.flatMap(({ number, state, decision }) =>
    state === 'decided' && decision
      ? { id: `question:${number}`, author: decision.by, updated: decision.answeredAt, text: decision.text }
      : [],
  )
  const said = [...choices, ...remarks]
    .filter(
      ({ author, updated }) => mayPostpone(conversation, author) && (liftedAt === undefined || updated > liftedAt),
    )
    .findLast(({ text }) => holdsPassage(ownWords(text), evidence))
  if (said || liftedAt !== undefined) return said
  return holdsPassage(ownWords(bodyOf(issue)), evidence)
    ? { id: 'description', author: team.reporter?.login ?? null }
    : undefined
}

const mayPostpone = ({ team, issue }: Conversation, author: string | null) =>
  team.isOnTeam(author) || author === issue.reporter

/** The last "not now", if only passers-by have written since. It is not theirs to lift. */
export function standingPostponement(conversation: Conversation): Hold | null {
  const hold = conversation.judgement?.hold
  return hold?.reason === 'postponed' && haveOnlyPassersByWritten(conversation) ? hold : null
}
