// The earlier decisions of the memory benchmark, and the stores that hold them.
import { mkdtempSync, rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { parse } from 'yaml'
import { preview } from '../../../dist/app/preview.js'
import { readIssue } from '../../../dist/app/read-issue.js'
import { createContextReader, Reply, sharedDecisions } from '../../../dist/judge/index.js'
import { readText } from '../../../dist/lib/files.js'
import { decisionStore } from '../../../dist/store/decisions.js'
import { openDatabase } from '../../../dist/store/open.js'
import { renderComment } from '../../../dist/youtrack/comments/render.js'

export const MEMBERS = {
  ann: { role: 'Product owner', language: 'en' },
  olga: { role: 'Product owner', language: 'ru' },
  pedro: { role: 'Product owner', language: 'es' },
}

export const speakerOf = (language) => Object.keys(MEMBERS).find((login) => MEMBERS[login].language === language)

export const readPairs = () =>
  parse(readText(new URL('../memory-pairs.yaml', import.meta.url))).map((pair) => ({
    language: 'en',
    later: 'en',
    ...pair,
  }))

/** An empty store of decisions: in PostgreSQL if there is a URL, and else embedded. */
export async function openDecisions(databaseUrl) {
  const folder = mkdtempSync(join(tmpdir(), 'triage-memory-'))
  const { db } = await openDatabase(folder, databaseUrl)
  return { db, decisions: decisionStore(db), close: () => db.destroy().then(() => rmSync(folder, { recursive: true })) }
}

/** Files an issue, has its question asked and answered, resolves it and stores its decision. Returns the issue's key. */
export async function decide(
  { tracker, tools },
  decisions,
  { language, summary, question, chosen, rejected, keywords },
) {
  const person = speakerOf(language)
  const issue = tracker.createIssue({ summary, reporter: person })

  /** One turn of the bot, with a scripted reply of the model. */
  async function takeTurn(fields) {
    const reply = Reply.parse({ answers: [], feasible: true, goal: summary, questions: [], ...fields })
    const model = { fits: async () => true, ask: async () => ({ reply }) }
    const readContext = createContextReader({ seesImages: false })
    const { steps } = await preview({ ...tools, model, readContext }, await readIssue(tools, issue.key))
    for (const { action, commentId, post } of steps.writes) {
      const text = renderComment(post, tracker.bot)
      const standing = issue.comments.find(({ id }) => id === commentId)
      if (action === 'edit') tracker.editComment(issue, standing, text)
      else tracker.comment(issue, tracker.bot, text)
    }
    return steps.conversation
  }

  const options = [chosen, rejected]
  await takeTurn({ questions: [{ addressee: person, question, options, risk: 50, independent: true }] })
  tracker.comment(issue, person, '1')
  const conversation = await takeTurn({ keywords })
  tracker.edit(issue, { resolved: true })

  const rows = sharedDecisions(conversation).map(({ issue: issueKey, by: decidedBy, ...decision }) => {
    return {
      ...decision,
      issueKey,
      decidedBy,
      project: issue.project,
      summary,
      keywords: conversation.judgement.keywords,
    }
  })
  if (rows.length !== 1) throw new Error(`"${summary}" ended with ${rows.length} decisions.`)
  await decisions.replace(issue.id, rows)
  return issue.key
}
