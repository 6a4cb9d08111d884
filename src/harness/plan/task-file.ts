import { unescape as unescapeUrl } from 'node:querystring'
import { oneLine } from '../../lib/text.ts'
import {
  BULLET,
  endOfText,
  fieldsIn,
  findSection,
  HEADING,
  itemAt,
  type Page,
  readPage,
  type Span,
  splice,
  unreadable,
} from './markdown.ts'
import { codeSpans, escapeInline, numbered } from './text.ts'

export interface Task {
  number: number
  title: string
  done: boolean
  /** What a person wrote under the task. */
  notes: string
}

/** Of the texts that a plan was made from, to tell when they have changed. */
export interface Fingerprints {
  request?: string | undefined
  /** Of a `ready` comment's goal, checks and files. */
  goal?: string | undefined
}

/** What `TASK.md` says. */
export interface TaskFile {
  title: string
  /** Absent until a run has begun. */
  base: string | undefined
  fingerprints: Fingerprints
  /** The ids of the comments, files and the like that an issue's plan draws on. Absent if they were not recorded. */
  sources: string[] | undefined
  tasks: Task[]
}

export type TaskStatus = 'Pending' | 'In progress' | 'Completed' | 'Waiting' | 'Blocked'

const CHECKBOX = new RegExp(`^\\s*(?:${BULLET}\\s*)?\\[([^\\]]{0,3})\\](?!\\()\\s*(.*)$`, 'su')
const MEANT_AS_TASK = new RegExp(`${CHECKBOX.source}|^\\s*${BULLET}\\s+[*_]*T-\\d`, 'isu')
// The second х is Cyrillic, and looks the same to whoever typed it.
const MARK = /^\s*[xх✓✔]?\s*$/i
const LABEL = /^[*_`]*T[-‑–]?(\d+)\b[*_`]*\s*(?:[.:)]|[-–—](?=\s))?(?:\*\*(?=\s))?\s*(.*)$/is
const OWN_FIELDS = ['plan reference', 'status', 'clear after completion', 'result', 'blocker']

export const taskId = ({ number }: Pick<Task, 'number'>): string => numbered('T', number)
export const taskLabel = (task: Pick<Task, 'number' | 'title'>): string => `${taskId(task)}. ${oneLine(task.title)}`

export function readTaskLabel(text: string) {
  const [, digits, title = ''] = LABEL.exec(text) ?? []
  return digits ? { number: Number(digits), title: title.trim() } : undefined
}

export function parseTaskFile(file: string, text: string): TaskFile {
  const page = readPage(file, text)
  const title = oneLine(page.headings[0]?.title.replace(/\btasks$/i, '') ?? '')
  const tasks = itemsOf(page).map((item) => ({
    number: item.number,
    title: item.title,
    done: item.done,
    // A run reads the board before each task, and needs that task's notes alone.
    get notes() {
      return notesOf(page, spanOf(page, item))
    },
  }))
  return { title, base: baseOf(page), fingerprints: fingerprintsOf(page), sources: sourcesOf(page), tasks }
}

interface Item extends Omit<Task, 'notes'> {
  line: number
  /** The line of the next task, or the end of the file. */
  nextLine: number
}

function itemsOf(page: Page): Item[] {
  const board = findSection(page, ['tasks'])
  const items: Item[] = []
  const numbers = new Set<number>()
  page.prose.forEach((text, line) => {
    if (!MEANT_AS_TASK.test(text)) return
    const checkbox = CHECKBOX.exec(text)
    const mark = checkbox?.[1] ?? ''
    const label = readTaskLabel(checkbox?.[2] ?? '')
    const previous = items.at(-1)
    if (!label) {
      const isNote = previous && line < spanOf(page, previous).end
      const isOnBoard = board && line >= board.start && line < board.end
      if (isNote || !isOnBoard) return
      throw unreadable(page, line, 'write a task as "- [ ] T-03. What to do"')
    }
    const { number, title } = label
    if (!MARK.test(mark)) throw unreadable(page, line, `write [x] or [ ] in place of [${mark}]`)
    if (numbers.has(number)) throw unreadable(page, line, `${taskId(label)} is used twice`)
    numbers.add(number)
    if (previous) previous.nextLine = line
    items.push({ number, title, done: mark.trim() !== '', line, nextLine: page.lines.length })
  })
  if (!items.some(({ number }) => number > 0)) {
    throw unreadable(page, board?.start ?? 0, 'there is no task; write one as "- [ ] T-01. What to do"')
  }
  return items
}

/** A task's own fields belong to it even when an editor has lost their indent. */
function spanOf(page: Page, { line, nextLine }: Item): Span {
  let { end } = itemAt(page, line)
  while (fieldsIn(page, { start: end, end: end + 1 }, OWN_FIELDS).length) end++
  return { start: line, end: Math.min(end, nextLine) }
}

function notesOf(page: Page, span: Span): string {
  const own = fieldsIn(page, span, OWN_FIELDS).map(({ line }) => line)
  const lines = page.lines.slice(span.start + 1, span.end).filter((_, at) => !own.includes(span.start + 1 + at))
  return lines.join('\n').trim()
}

const statusOf = (page: Page): Span => findSection(page, ['status']) ?? { start: 0, end: page.lines.length }

function baseOf(page: Page): string | undefined {
  const [field] = fieldsIn(page, statusOf(page), ['base commit'])
  if (!field?.value) return undefined
  const commit = /^`?([\da-f]{7,64})\b/i.exec(field.value)?.[1]
  if (!commit) throw unreadable(page, field.line, 'the base commit must be a commit hash')
  return commit.toLowerCase()
}

function fingerprintsOf(page: Page): Fingerprints {
  const [field] = fieldsIn(page, statusOf(page), ['fingerprints'])
  const value = field?.value.toLowerCase() ?? ''
  return { request: /\brequest\s+(\w+)/.exec(value)?.[1], goal: /\bgoal\s+(\w+)/.exec(value)?.[1] }
}

function sourcesOf(page: Page): string[] | undefined {
  const [field] = fieldsIn(page, statusOf(page), ['sources'])
  return field && codeSpans(field.value).map((id) => unescapeUrl(id))
}

/** A field's name is part of its id, and may hold any character. */
export const withSources = (ids: string[]) => (page: Page) => {
  const value = ids.map((id) => `\`${encodeURI(id)}\``).join(', ') || 'none'
  const [field] = fieldsIn(page, statusOf(page), ['sources'])
  return field ? splice(page, field.line, 1, `${field.lead} ${value}`) : withStatusLine('Sources', value)(page)
}

export const fingerprintsText = (fingerprints: Fingerprints): string =>
  Object.entries(fingerprints)
    .flatMap(([name, value]) => (value ? `${name} ${value}` : []))
    .join(', ')

export const withFingerprints = (fingerprints: Fingerprints) =>
  withStatusLine('Fingerprints', fingerprintsText(fingerprints))

export const taskLines = (task: Pick<Task, 'number' | 'title'>): string[] => [
  `- [ ] ${taskLabel(task)}`,
  '  - Plan reference: PLAN.md 2',
  '  - Status: Pending',
  '  - Clear after completion: Required',
]

export const withTask = (task: Pick<Task, 'number' | 'title'>) => (page: Page) => {
  const last = itemsOf(page).at(-1) as Item
  return splice(page, spanOf(page, last).end, 0, ...taskLines(task))
}

/** What a person wrote after a value that the runner keeps, such as `Pending (ask Olga first)`, stays after the new one. */
const RUNNER_VALUE =
  /^(?:pending|in progress|completed|waiting|blocked|none|T-?\d+|\d{4}-\d\d-\d\d|[\da-f]{7,64}|request \w+(?:, goal \w+)?)\b/i

function replaceValue(old: string, value: string): string {
  if (RUNNER_VALUE.test(old)) return old.replace(RUNNER_VALUE, value)
  return old ? `${value} (${old})` : value
}

/** Sets a line of the Status section. */
export const withStatusLine =
  (label: 'Last updated' | 'Current task' | 'Base commit' | 'Fingerprints' | 'Sources', value: string) =>
  (page: Page) => {
    const [field] = fieldsIn(page, statusOf(page), [label.toLowerCase()])
    if (field) return splice(page, field.line, 1, `${field.lead} ${replaceValue(field.value, value)}`)
    const status = findSection(page, ['status'])
    if (status) return splice(page, endOfText(page, status), 0, `- ${label}: ${value}`)
    const afterTitle = page.prose.findIndex((text) => HEADING.exec(text)?.[1] === '#') + 1
    return splice(page, afterTitle, 0, '', '## Status', `- ${label}: ${value}`, '')
  }

/** Sets a task's checkbox and status. A note is added below the earlier ones, which a person may have edited. */
export const withTaskStatus =
  ({ number }: Pick<Task, 'number'>, status: TaskStatus, note?: { label: 'Result' | 'Blocker'; text: string }) =>
  (page: Page) => {
    const item = itemsOf(page).find((other) => other.number === number)
    if (!item) throw unreadable(page, 0, `${taskId({ number })} is gone`)
    const span = spanOf(page, item)
    const lines = [...page.lines]
    const head = lines[span.start] ?? ''
    const indent = ' '.repeat(Math.max(head.indexOf('['), 2))
    const [field] = fieldsIn(page, span, ['status'])
    lines[span.start] = head.replace(/\[[^\]]*\]/, status === 'Completed' ? '[x]' : '[ ]')
    if (note) lines.splice(span.end, 0, `${indent}- ${note.label}: ${escapeInline(note.text)}`)
    if (field) lines[field.line] = `${field.lead} ${replaceValue(field.value, status)}`
    else lines.splice(span.end, 0, `${indent}- Status: ${status}`)
    return lines.join('\n')
  }
