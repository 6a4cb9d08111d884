import { isUtf8 } from 'node:buffer'
import { existsSync, mkdirSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { messageOf, UsageError } from '../../lib/errors.ts'
import { decodeText } from '../../lib/files.ts'
import { type Page, readPage, unreadable } from './markdown.ts'
import { type PartialPlan, readPartialPlan } from './partial.ts'
import { type PlanFile, parsePlanFile } from './plan-file.ts'
import { parseTaskFile, type TaskFile } from './task-file.ts'

export const PLANS = '.codex/tasks'
export const FILES = {
  tasks: 'TASK.md',
  plan: 'PLAN.md',
  partial: 'plan.json',
  request: 'request.md',
  log: 'execution_log.json',
} as const

export interface Plan extends TaskFile, PlanFile {
  partial: PartialPlan | undefined
}

export type Edit = (page: Page) => string

export type PlanFolder = ReturnType<typeof planFolder>

export const isWithin = (folder: string, path: string): boolean => `${path}/`.startsWith(`${folder}/`)

/** The plan named `slug` in the repository at `root`. It need not exist yet. */
export function planFolder(root: string, slug: string) {
  const active = `${PLANS}/active/${slug}`
  const completed = `${PLANS}/completed/${slug}`
  const isActive = () => existsSync(join(root, active))
  const isCompleted = () => !isActive() && existsSync(join(root, completed))
  /** Where a file of the plan is now. */
  const path = (name = '') => join(root, isCompleted() ? completed : active, name)
  /** Whether a path from the root belongs to this plan, or to an earlier one of its name. */
  function holds(file: string): boolean {
    const owner = file.split('/', 4).join('/')
    return owner === active || owner === completed || owner.replace(/\.\d+$/, '') === completed
  }

  // A run reads its plan several times for each task, and mostly finds it as it was.
  const parseTasks = rememberLast(parseTaskFile)
  const parsePlan = rememberLast(parsePlanFile)

  function read(): Plan {
    const [tasks, plan, partial] = [path(FILES.tasks), path(FILES.plan), path(FILES.partial)]
    return {
      ...parseTasks(tasks, load(tasks).text),
      ...parsePlan(plan, load(plan).text),
      partial: existsSync(partial) ? readPartialPlan(partial) : undefined,
    }
  }

  /** Reads the file anew, since a person may have saved it a moment ago. */
  function edit(name: typeof FILES.tasks | typeof FILES.plan, ...edits: Edit[]): void {
    const { text, encode } = load(path(name))
    const edited = edits.reduce((current, change) => change(readPage(path(name), current)), text)
    if (edited !== text) writeWhole(path(name), encode(edited))
  }

  /** The files are written beside the plan's folder first, so that they appear at once or not at all. */
  function writeDraft(files: Record<string, string>): string {
    const draft = join(root, PLANS, 'active', `.${slug}.new`)
    rmSync(draft, { recursive: true, force: true })
    for (const [name, text] of Object.entries(files)) writeWhole(join(draft, name), text)
    return draft
  }

  const create = (files: Record<string, string>): void => renameSync(writeDraft(files), join(root, active))

  /** A kill leaves the old plan, the new one or none, never a mixture. */
  function replace(files: Record<string, string>): void {
    const draft = writeDraft(files)
    const old = join(root, PLANS, 'active', `.${slug}.old`)
    rmSync(old, { recursive: true, force: true })
    renameSync(join(root, active), old)
    renameSync(draft, join(root, active))
    rmSync(old, { recursive: true })
  }

  /** Moves the plan to `completed/`. An earlier plan of that name is kept, under a number. */
  function complete(): void {
    const target = join(root, completed)
    mkdirSync(dirname(target), { recursive: true })
    if (existsSync(target)) {
      const numbered = freeName((count) => `${target}.${count}`)
      renameSync(target, numbered)
    }
    renameSync(join(root, active), target)
  }

  return { root, slug, active, completed, path, holds, isActive, isCompleted, read, edit, create, replace, complete }
}

function rememberLast<Parsed>(parse: (file: string, text: string) => Parsed) {
  let last: { text: string; parsed: Parsed } | undefined
  return (file: string, text: string): Parsed => {
    if (last?.text !== text) last = { text, parsed: parse(file, text) }
    return last.parsed
  }
}

export function freeName(nameOf: (count: number) => string): string {
  let count = 1
  while (existsSync(nameOf(count))) count++
  return nameOf(count)
}

/** A kill leaves the old file or the new one, never half of it. */
export function writeWhole(file: string, content: string | Uint8Array): void {
  mkdirSync(dirname(file), { recursive: true })
  writeFileSync(`${file}.tmp`, content)
  renameSync(`${file}.tmp`, file)
}

/** `encode` gives back the line ends and the byte order mark that the file had. */
function load(file: string) {
  const bytes = readBytes(file)
  const text = decodeText(bytes)
  // Saving such a file would turn a person's letters into question marks.
  const badLine = isUtf8(bytes) ? -1 : text.split('\n').findIndex((line) => line.includes('\uFFFD'))
  if (badLine >= 0) throw unreadable({ file }, badLine, 'this line is not UTF-8; save the file as UTF-8')
  const mark = bytes.toString('utf8', 0, 3) === '\uFEFF' ? '\uFEFF' : ''
  const lineEnd = bytes.includes('\r') ? '\r\n' : '\n'
  return { text, encode: (edited: string) => mark + edited.replaceAll('\n', lineEnd) }
}

function readBytes(file: string): Buffer {
  try {
    return readFileSync(file)
  } catch (error) {
    throw new UsageError(`Cannot read ${file}: ${messageOf(error)}`)
  }
}
