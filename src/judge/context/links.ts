import type { Conversation } from '../../triage/index.ts'
import type { OtherIssue } from '../other-issue.ts'
import { issueItem, openingOf } from './issue-item.ts'
import { type ContextItem, type ContextSource, textsOf } from './source.ts'

const MOST_LINKED = 10
const MOST_MENTIONED = 10
/** People often settle a point in the comments of an epic that the bot never triaged. */
const MOST_COMMENTS = 15
/** Not the tail of an article's id, such as the A-3 of DEMO-A-3. */
const KEY = /(?<![\p{L}\p{N}_]|[\p{L}\p{N}]-(?=A-\d))\p{L}[\p{L}\p{N}_]{0,63}-\d{1,12}\b/giu

/** The project's own keys in any letter case, and what looks like another project's. Some of those are UTF-8. */
function mentionedKeys(conversation: Conversation): { own: string[]; other: string[] } {
  const { key, project, links } = conversation.issue
  const words = textsOf(conversation).flatMap((text) => text.match(KEY) ?? [])
  const isOwn = (word: string) => word.toUpperCase().startsWith(`${project.key.toUpperCase()}-`)
  const known = new Set([key, ...links.map((link) => link.key)].map((each) => each.toUpperCase()))
  const distinct = (keys: string[]) =>
    [...new Set(keys.map((each) => each.toUpperCase()))].filter((each) => !known.has(each))
  return {
    own: distinct(words.filter(isOwn)),
    other: distinct(words.filter((word) => !isOwn(word) && word === word.toUpperCase())),
  }
}

function linkedItem(other: OtherIssue, relation: string): ContextItem {
  const comments = other.comments
    .slice(-MOST_COMMENTS)
    .map((comment) => ({ ...comment, text: openingOf(comment.text) }))
  return issueItem(other, relation, { text: other.text, comments })
}

/** The parent, and the linked and mentioned issues. Their own links are not followed, so a cycle ends by itself. */
export const linkedIssues: ContextSource = async (conversation, { readOtherIssue }) => {
  const { issue } = conversation
  const links = issue.links.filter(({ isReadable }) => isReadable)
  const { own, other } = mentionedKeys(conversation)
  const wanted = [
    ...links.slice(0, MOST_LINKED).map(({ key, phrase }) => ({ key, relation: `this issue ${phrase}` })),
    // An id from before a move looks like another project's.
    ...[...own, ...other].slice(0, MOST_MENTIONED).map((key) => ({ key, relation: 'mentioned:' })),
  ]
  const read = await Promise.all(wanted.map(async (each) => ({ ...each, found: await readOtherIssue(each.key) })))
  const answered = new Set(read.filter(({ found }) => found !== undefined).map(({ key }) => key))
  return {
    items: read.flatMap(({ found, relation }) => (found && found.key !== issue.key ? linkedItem(found, relation) : [])),
    unread: [...links.map(({ key }) => key), ...own].filter((key) => !answered.has(key)),
    leftOut: read.filter(({ found }) => found === null).length,
  }
}
