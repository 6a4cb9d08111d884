import { readFileSync } from 'node:fs'
import { setTimeout as sleep } from 'node:timers/promises'
import type { IssueStatus } from '../app/status.ts'
import { readMarker } from '../youtrack/comments/marker.ts'
import type { SandboxIssue, Tracker } from './sandbox/tracker.ts'
import { card } from './screen.ts'
import { demoFile, type Story } from './story.ts'

const POLL_MS = 25
/** A real model's questions are not known beforehand, and this answers any of them. */
const DEFERRING = 'You decide.'

export function fileIssue(tracker: Tracker, { project, issue: { summary, description, screenshots } }: Story) {
  tracker.project('DEMO', { description: project })
  const issue = tracker.createIssue({ summary, description })
  for (const name of screenshots) tracker.attach(issue, name, 'image/png', readFileSync(demoFile(name)))
  const text = description.replace(/!\[\]\((.+?)\)/g, '[$1]')
  card(`${issue.reporter} files ${issue.key}, for the coding agent`, `**${summary}**\n\n${text}`, false)
  return issue
}

/** Returns a function that prints the bot's comments that are new or changed since it was last called. */
export function commentPrinter(issue: SandboxIssue): () => void {
  const shown = new Map<string, string>()
  return () => {
    for (const { id, author, text } of issue.comments.filter((comment) => readMarker(comment.text))) {
      if (shown.get(id) === text) continue
      const added = text.split('\n\n').filter((block) => !shown.get(id)?.includes(block))
      card(shown.has(id) ? `${author} adds to its comment` : `${author}`, added.join('\n\n'), true)
      shown.set(id, text)
    }
  }
}

interface Stage {
  status: () => Promise<IssueStatus | undefined>
  printComments: () => void
  /** Posts a person's comment, and resolves once its webhook is in. */
  reply: (login: string, text: string) => Promise<void>
}

/** Answers one question at a time, until the issue waits for nobody. */
export async function converse({ status, printComments, reply }: Stage, typed: Story['typed']): Promise<IssueStatus> {
  const answered = new Set<number>()
  for (;;) {
    const now = await status()
    if (!now || now.status === 'queued') {
      await sleep(POLL_MS)
      continue
    }
    printComments()
    const question = now.questions.findLast(({ number }) => !answered.has(number))
    if (now.status !== 'waiting' || !question) return now
    answered.add(question.number)
    const text = typed[question.addressee] ?? DEFERRING
    card(question.addressee, text, false)
    await reply(question.addressee, text)
  }
}
