import { readFileSync } from 'node:fs'
import { setTimeout as sleep } from 'node:timers/promises'
import type { IssueStatus } from '../app/status.ts'
import { oneLine } from '../lib/text.ts'
import type { Judgement } from '../triage/index.ts'
import { readMarker } from '../youtrack/comments/marker.ts'
import type { SandboxIssue, Tracker } from './sandbox/tracker.ts'
import { aside, card } from './screen.ts'
import { demoFile, type Story, type StoryIssue } from './story.ts'

const POLL_MS = 25
/** A real model's questions are not known beforehand, and this answers any of them. */
const DEFERRING = 'You decide.'

export function fileIssue(tracker: Tracker, { summary, description, screenshots }: StoryIssue): SandboxIssue {
  const issue = tracker.createIssue({ summary, description })
  for (const name of screenshots) tracker.attach(issue, name, 'image/png', readFileSync(demoFile(name)))
  return issue
}

export function printIssue({ reporter, key, summary, description }: SandboxIssue): void {
  const text = description?.replace(/!\[\]\((.+?)\)/g, '[$1]')
  card(`${reporter} files ${key}, for the coding agent`, `**${summary}**\n\n${text}`, false)
}

/** From the service's own record of the judgement, so that it is true of a real model too. */
export function printCodeRead(read: Judgement['code'] | undefined): void {
  if (!read) return
  aside("\nThe model is shown the issue, its screenshots and the parts of the shop's code that match it.")
  for (const items of read.looks) aside(oneLine(`Before it judges, it asks to look at ${items.join(', ')}.`))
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

type ReadStatus = () => Promise<IssueStatus | undefined>

/** Waits until the service has dealt with every webhook of the issue. */
export async function untilSettled(status: ReadStatus): Promise<IssueStatus> {
  for (;;) {
    const now = await status()
    if (now && now.status !== 'queued') return now
    await sleep(POLL_MS)
  }
}

interface Thread {
  status: ReadStatus
  printComments: () => void
  /** Posts a person's comment, and resolves once its webhook is in. */
  reply: (login: string, text: string) => Promise<void>
}

/** Answers one question at a time, until the issue waits for nobody. */
export async function converse({ status, printComments, reply }: Thread, typed: Story['typed']): Promise<IssueStatus> {
  const answered = new Set<number>()
  for (;;) {
    const now = await untilSettled(status)
    printComments()
    const question = now.questions.findLast(({ number }) => !answered.has(number))
    if (now.status !== 'waiting' || !question) return now
    answered.add(question.number)
    const text = typed[question.addressee] ?? DEFERRING
    card(question.addressee, text, false)
    await reply(question.addressee, text)
  }
}
