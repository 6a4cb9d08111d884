import type { BlockContent, PhrasingContent } from 'mdast'
import { UNREAD } from '../../triage/index.ts'
import type { Say } from './catalogue.ts'
import { code, list, paragraph, plain, words } from './markdown.ts'

const MOST_ITEMS = 20

/** The first items of a long list, and then how many more there are. `unnamed` were left out before. */
function shortened(items: PhrasingContent[][], say: Say, unnamed = 0): PhrasingContent[][] {
  const more = Math.max(0, items.length - MOST_ITEMS) + unnamed
  return [...items.slice(0, MOST_ITEMS), ...(more > 0 ? [say('andMore', { count: words(more) })] : [])]
}

export const bullets = (items: PhrasingContent[][], say: Say): BlockContent[] =>
  items.length > 0 ? [list(shortened(items, say))] : []

export const withCommas = (items: PhrasingContent[][], say: Say, unnamed = 0): PhrasingContent[] =>
  shortened(items, say, unnamed).flatMap((item, at) => (at > 0 ? [...plain(', '), ...item] : item))

function unreadName(name: string, say: Say): PhrasingContent[] {
  if (name === UNREAD.similarIssues) return say('similarIssues')
  if (name === UNREAD.earlierDecisions) return say('earlierDecisions')
  if (name.startsWith(UNREAD.repository)) return say('repository', { name: code(name.slice(UNREAD.repository.length)) })
  return code(name)
}

export function unreadNote({ unread, moreUnread }: { unread: string[]; moreUnread: number }, say: Say): BlockContent[] {
  const files = withCommas(
    unread.map((name) => unreadName(name, say)),
    say,
    moreUnread,
  )
  return unread.length > 0 ? [paragraph(say('unread', { files }))] : []
}
