import { hash } from 'node:crypto'
import mustache from 'mustache'
import { packageFile, readText } from '../lib/files.ts'
import { byReason, type Group, inGroups, type Row } from './row.ts'
import { counted, dollars } from './table.ts'

const SHORT_HEADINGS: Record<Group, string> = {
  ready: 'Ready for an agent',
  question: 'Need an answer',
  done: 'Already done',
  duplicate: 'Duplicates',
  held: 'Held',
  failed: 'Not judged',
  skipped: 'Skipped',
}

export interface PageFacts {
  query: string
  hasMore: boolean
  trackerUrl: string
  modelName: string
  usd: number
  date: Date
}

const template = (name: string) => readText(packageFile(`templates/scan/${name}`))

/** One file that loads nothing and runs no script, so that it can be mailed. */
export function renderPage(rows: Row[], { query, hasMore, trackerUrl, modelName, usd, date }: PageFacts): string {
  const link = (id: string) => ({ id, href: `${trackerUrl}/issue/${encodeURIComponent(id)}` })
  const rowView = (row: Row) => ({
    ...row,
    ...link(row.issueId),
    showsReason: row.title === null || (row.group !== 'ready' && row.group !== 'question'),
    goal: row.group === 'ready' ? row.goal : null,
    related: row.related.map(link),
    questions: row.questions.map((question) => ({
      ...question,
      hasRisk: question.risk !== null,
      options: question.options.map((text) => ({ text, isRecommended: text === question.recommendation })),
    })),
  })

  const groups = inGroups(rows).map(({ group, heading, rows: members }) => {
    const isJudged = group !== 'failed' && group !== 'skipped'
    return {
      group,
      heading,
      shortHeading: SHORT_HEADINGS[group],
      count: members.length,
      rows: isJudged ? members.map(rowView) : [],
      reasons: isJudged ? [] : byReason(members).map(({ reason, ids }) => ({ reason, links: ids.map(link) })),
    }
  })
  const countIn = (wanted: Group) => rows.filter(({ group }) => group === wanted).length
  const judged = groups.reduce((sum, part) => sum + part.rows.length, 0)
  const shares = groups
    .filter((part) => part.rows.length > 0)
    .map(({ group, count }) => `.bar .${group}{flex:${count}}`)
  const style = template('report.css') + shares.join('')

  const view = {
    query,
    hasMore,
    modelName,
    cost: dollars(usd),
    date: date.toLocaleDateString('en-GB', { dateStyle: 'long' }),
    readyCount: countIn('ready'),
    judged: judged > 0 && counted(judged),
    groups,
    tiles: groups.filter(({ group }) => group !== 'skipped'),
    style,
    styleHash: hash('sha256', style, 'base64'),
  }
  return mustache.render(template('report.mustache'), view, { issue: template('issue.mustache') })
}
