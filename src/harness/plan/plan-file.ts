import { UsageError } from '../../lib/errors.ts'
import {
  addDecision,
  type Decision,
  type DecisionDraft,
  decide,
  type Question,
  raisedIn,
  readDecisions,
} from './decisions.ts'
import {
  endOfText,
  fieldsIn,
  findSection,
  type Heading,
  itemAt,
  normalLabel,
  type Page,
  readPage,
  splice,
  textUnder,
  unreadable,
} from './markdown.ts'
import { readCheckNames } from './named-checks.ts'
import { addRow, columnOf, headerIn } from './table.ts'
import { readTaskLabel, type Task, taskId, taskLabel } from './task-file.ts'
import { asBlock, codeSpans } from './text.ts'

export interface Step {
  title: string
  detail: string
}

/** What `PLAN.md` says. */
export interface PlanFile {
  /** Less the rule for working with no runner, which would mislead an executor. */
  rules: string
  scope: string[]
  outOfScope: string[]
  /** Names from the agent's `checks`, to run beside its `verify` commands. */
  checks: string[]
  decisions: Decision[]
  /** By task number. */
  steps: Map<number, Step>
  stateLog: string
}

export interface LogEntry {
  task: Pick<Task, 'number'>
  status: string
  result: string
  next: string
}

export const LOG_COLUMNS = ['Task', 'Status', 'Last result', 'Next start']

const SECTIONS = {
  rules: ['0. Working Rules', 'Rules'],
  decisions: ['1. Decisions Required', 'Decisions'],
  steps: ['2. Steps'],
  log: ['3. State Log', 'Log'],
} as const

function section(page: Page, key: keyof typeof SECTIONS): Heading {
  const [name, ...others] = SECTIONS[key]
  const found = findSection(page, [normalLabel(name)]) ?? findSection(page, others.map(normalLabel))
  if (!found) throw unreadable(page, page.lines.length - 1, `the file ends without a "## ${name}" section`)
  const again = page.headings.find((other) => other.start > found.start && other.title === found.title)
  if (again?.level === found.level) throw unreadable(page, again.start, `there are two "${found.title}" sections`)
  return found
}

export function parsePlanFile(file: string, text: string): PlanFile {
  const page = readPage(file, text)
  const rules = section(page, 'rules')
  return {
    rules: rulesOf(page, rules),
    scope: globsOf(page, rules, ['scope', 'in scope']),
    outOfScope: globsOf(page, rules, ['out of scope']),
    checks: readCheckNames(page, rules),
    decisions: readDecisions(page, section(page, 'decisions')),
    steps: stepsOf(page),
    stateLog: stateLogOf(page),
  }
}

function rulesOf(page: Page, rules: Heading): string {
  const leftOut = fieldsIn(page, rules, ['with no runner']).map(({ line }) => line)
  const lines = page.lines.filter((_, line) => !leftOut.includes(line))
  return textUnder({ ...page, lines }, { start: rules.start, end: rules.end - leftOut.length })
}

/** The rows that an executor added to its copy of the plan, whatever status it gave them. */
export function addedIn(text: string, known: Decision[]): Question[] {
  const added = decisionsIn(text)
    .filter((row) => row.question && !known.some(({ number }) => number === row.number))
    .map(({ question, options }) => ({ question, options }))
  return added.length ? added : raisedIn(text, known)
}

function decisionsIn(text: string): Decision[] {
  try {
    const page = readPage('', text)
    return readDecisions(page, section(page, 'decisions'))
  } catch (error) {
    if (error instanceof UsageError) return []
    throw error
  }
}

/** The globs in a labelled line and what is indented under it, or under a heading of that name. */
function globsOf(page: Page, rules: Heading, labels: string[]): string[] {
  const items = fieldsIn(page, rules, labels).map(({ line }) => itemAt(page, line))
  const headed = page.headings.filter(
    ({ start, title }) => start > rules.start && start < rules.end && labels.includes(normalLabel(title)),
  )
  return [...items, ...headed].flatMap(({ start, end }) => page.prose.slice(start, end).flatMap(codeSpans))
}

function stepsOf(page: Page): Map<number, Step> {
  const { start } = section(page, 'steps')
  const log = section(page, 'log')
  const limit = log.start > start ? log.start : page.lines.length
  const found = page.headings.flatMap((heading) => {
    const label = heading.start > start && heading.start < limit && readTaskLabel(heading.title)
    return label ? [{ heading, number: label.number, title: label.title }] : []
  })
  const steps = new Map<number, Step>()
  found.forEach(({ heading, number, title }, at) => {
    if (steps.has(number)) throw unreadable(page, heading.start, `${taskId({ number })} has two sections`)
    const end = Math.min(heading.end, found[at + 1]?.heading.start ?? heading.end)
    steps.set(number, {
      title,
      // A run reads the plan before each task, and needs that task's detail alone.
      get detail() {
        return textUnder(page, { start: heading.start, end })
      },
    })
  })
  return steps
}

function stateLogOf(page: Page): string {
  const log = section(page, 'log')
  const header = headerIn(page, log)
  if (header && LOG_COLUMNS.some((name) => columnOf(header, name) < 0)) {
    throw unreadable(page, log.start, `the state log needs the columns ${LOG_COLUMNS.join(', ')}`)
  }
  return textUnder(page, log)
}

export const stepLines = (number: number, { title, detail }: Step): string[] => [
  `### ${taskLabel({ number, title })}`,
  ...(detail.trim() ? [asBlock(detail)] : []),
]

export const withStep = (number: number, step: Step) => (page: Page) =>
  splice(page, endOfText(page, section(page, 'steps')), 0, '', ...stepLines(number, step))

export const withRules = (text: string) => (page: Page) =>
  splice(page, endOfText(page, section(page, 'rules')), 0, '', text)

export const withDecision = (draft: DecisionDraft) => (page: Page) =>
  addDecision(page, section(page, 'decisions'), draft)

export const withDecided = (row: Decision, decision: string, options?: string) => (page: Page) =>
  decide(page, section(page, 'decisions'), row, decision, options)

/** The log only grows, so a row that a person wrote or changed stays. */
export const withLogEntry =
  ({ task, status, result, next }: LogEntry) =>
  (page: Page) =>
    addRow(page, section(page, 'log'), {
      Task: taskId(task),
      Status: status,
      'Last result': result,
      'Next start': next,
    })
