import { oneLine } from '../lib/text.ts'
import { byReason, inGroups, type Row } from './row.ts'

const TITLE_CHARACTERS = 70
const MOST_IDS_SHOWN = 10
const RISK_HEADING = 'Risk'
/** These would reverse the text that follows them. */
const DIRECTION_MARKS = /\p{Bidi_Control}/gu

/** People's and models' words must not steer the terminal. */
export const plain = (text: string): string => oneLine(text.replace(DIRECTION_MARKS, ''))

export const dollars = (usd: number): string => `$${usd.toFixed(usd >= 1 ? 2 : 4)}`

export const counted = (count: number): string => `${count} ${count === 1 ? 'issue' : 'issues'}`

function shortened(title: string): string {
  const characters = [...title]
  return characters.length > TITLE_CHARACTERS ? `${characters.slice(0, TITLE_CHARACTERS - 1).join('')}…` : title
}

function idList(ids: string[]): string {
  const shown = ids.slice(0, MOST_IDS_SHOWN).join(', ')
  return ids.length > MOST_IDS_SHOWN ? `${shown} and ${ids.length - MOST_IDS_SHOWN} more` : shown
}

/** What the reader should do about the issue. A ready one needs no words. */
function noteOn({ group, title, questions: [first, ...others], reason }: Row): string[] {
  if (title === null) return []
  if (!first) return group === 'ready' ? [] : [reason]
  const more = others.length > 0 ? ` (and ${others.length} more)` : ''
  return [`${first.isPosted ? 'Asked' : 'Ask'} ${first.addressee}: ${first.question}${more}`]
}

export function renderTable(rows: Row[]): string {
  const idWidth = rows.reduce((widest, { issueId }) => Math.max(widest, issueId.length), 'Issue'.length)
  const line = (id: string, risk: string, text: string) =>
    `  ${plain(id).padEnd(idWidth)}  ${risk.padStart(RISK_HEADING.length)}  ${plain(text)}`
  const linesOf = (row: Row) => [
    line(row.issueId, String(row.risk ?? '-'), row.title === null ? row.reason : shortened(plain(row.title))),
    ...noteOn(row).map((note) => line('', '', note)),
  ]

  const parts = inGroups(rows).map(({ group, heading, rows: members }) => {
    const lines =
      group === 'failed' || group === 'skipped'
        ? byReason(members).map(({ reason, ids }) => `  ${plain(`${idList(ids)}: ${reason}`)}`)
        : [line('Issue', RISK_HEADING, 'Title'), ...members.flatMap(linesOf)]
    return [`${heading} (${members.length})`, ...lines].join('\n')
  })
  return parts.join('\n\n')
}
