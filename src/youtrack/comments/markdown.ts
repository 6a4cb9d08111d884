// Comments are built as trees, so that text from people and models can only ever be text.
import type { BlockContent, Paragraph, PhrasingContent } from 'mdast'
import { toMarkdown } from 'mdast-util-to-markdown'
import { oneLine } from '../../lib/text.ts'
import { ISSUE_ID } from '../ids.ts'

/** What YouTrack turns into a mention or a link, even when it is escaped. */
const LIVE = [
  /[\w.+-]{0,64}@[\p{L}\p{N}_.@+'-]*[\p{L}\p{N}_]/u,
  /(?:\b[a-z][a-z\d+.-]{0,20}:)?\/\/[!-~]*[\w/]/u,
  /[\w\p{sc=Latin}\p{sc=Cyrillic}-][\w\p{sc=Latin}\p{sc=Cyrillic}./[\]-]{0,200}\.(?:[a-z]{2,}|рф)(?:[/:?#][!-~]*[\w/])?/u,
  /\b[a-z]\w{0,40}(?:-a)?-\d+\b/u,
]
const CODE_OR_LIVE = new RegExp(`\`([^\`]+)\`|((?:${LIVE.map(({ source }) => source).join('|')})+)`, 'giu')
const PLAIN_LOGIN = /^[\p{L}\p{N}_.@+'-]+$/u

const text = (value: string): PhrasingContent => ({ type: 'text', value })

export const code = (value: string): PhrasingContent[] => [{ type: 'inlineCode', value: oneLine(value) || '?' }]

/** Somebody else's text, on one line. Its code spans stay, and what would come alive becomes one. */
export function words(value: string | number): PhrasingContent[] {
  const nodes: PhrasingContent[] = []
  for (const [at, piece] of oneLine(String(value)).split(CODE_OR_LIVE).entries()) {
    const last = nodes.at(-1)
    if (!piece) continue
    if (at % 3 === 0) nodes.push(text(piece))
    // Two spans that touch would read as one with a double backtick inside.
    else if (last?.type === 'inlineCode') last.value += piece
    else nodes.push({ type: 'inlineCode', value: piece })
  }
  return nodes
}

/** Notifies the person. An escaped underscore would break it, so it goes out raw. */
export const mention = (login: string): PhrasingContent[] =>
  PLAIN_LOGIN.test(login) ? [{ type: 'html', value: `@${login}` }] : code(login)

/** An issue's id, which YouTrack turns into a link. */
export const issueLink = (key: string): PhrasingContent[] =>
  ISSUE_ID.test(key) ? [{ type: 'html', value: key }] : code(key)

export const plain = (value: string): PhrasingContent[] => [text(value)]
export const bold = (children: PhrasingContent[]): PhrasingContent[] => [{ type: 'strong', children }]
export const italic = (children: PhrasingContent[]): PhrasingContent[] => [{ type: 'emphasis', children }]

/** Puts a space between the pieces. */
export const line = (...pieces: PhrasingContent[][]): PhrasingContent[] =>
  pieces.filter((piece) => piece.length > 0).flatMap((piece, at) => (at ? [text(' '), ...piece] : piece))

export const paragraph = (...pieces: PhrasingContent[][]): Paragraph => ({
  type: 'paragraph',
  children: line(...pieces),
})

export const quotation = (children: PhrasingContent[]): BlockContent => ({
  type: 'blockquote',
  children: [paragraph(children)],
})

export const list = (items: PhrasingContent[][], ordered = false): BlockContent => ({
  type: 'list',
  ordered,
  spread: false,
  children: items.map((item) => ({ type: 'listItem', children: [paragraph(item)] })),
})

export const toText = (children: BlockContent[]): string =>
  toMarkdown({ type: 'root', children }, { bullet: '-', unsafe: [{ character: '~', inConstruct: 'phrasing' }] }).trim()
