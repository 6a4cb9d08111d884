import { existsSync, readdirSync } from 'node:fs'
import { extname, join, parse } from 'node:path'
import { UsageError } from '../../lib/errors.ts'
import { readTaskFile, readText } from '../../lib/files.ts'
import type { Model } from '../../model/client.ts'
import { ISSUE_ID } from '../../youtrack/ids.ts'
import { FILES, PLANS, type PlanFolder } from './folder.ts'
import { draftOfPartial, renderPlan } from './new-plan.ts'
import { readPartialPlan } from './partial.ts'
import { draftPlan } from './planner.ts'
import { redacted } from './text.ts'

const EXTENSIONS: Record<string, 'partial' | 'markdown'> = {
  '.json': 'partial',
  '.md': 'markdown',
  '.markdown': 'markdown',
  '.txt': 'markdown',
}
/** The name under which a plan's folder keeps the file that it was made from. */
const COPIES = { partial: FILES.partial, markdown: FILES.request }

export interface FileSource {
  kind: 'partial' | 'markdown'
  slug: string
  file: string
}

interface Planner {
  model: Model
  redact: (text: string) => string
}

export type Source = FileSource | { kind: 'plan'; slug: string } | { kind: 'issue'; id: string }

function slugsIn(root: string, shelf: 'active' | 'completed'): string[] {
  const folder = join(root, PLANS, shelf)
  return existsSync(folder) ? readdirSync(folder).filter((name) => !name.startsWith('.')) : []
}

export function sourceOf(root: string, given: string): Source {
  const active = slugsIn(root, 'active')
  const slugs = [...active, ...slugsIn(root, 'completed')]
  if (slugs.includes(given)) return { kind: 'plan', slug: given }
  const kind = EXTENSIONS[extname(given).toLowerCase()]
  if (kind) return { kind, slug: parse(given).name.replace(/^\.+/, '_'), file: given }
  if (ISSUE_ID.test(given)) return { kind: 'issue', id: given }
  const slug = slugs.find((name) => name.toLowerCase() === given.toLowerCase())
  if (slug) return { kind: 'plan', slug }
  const known = active.length ? `The active plans are ${active.join(', ')}.` : `${root} has no active plan.`
  throw new UsageError(`${given} is no issue id, Markdown file, partial plan (.json) or name of a plan. ${known}`)
}

/** Writes the plan of a file. `files` lists the repository, for the model to choose a scope from. */
export async function planFile(
  folder: PlanFolder,
  source: FileSource,
  { model, redact }: Planner,
  files: () => Promise<string[]> = async () => [],
) {
  const { kind, slug, file } = source
  const text = readText(file)
  // A partial plan's checks must run as they were written.
  if (kind === 'partial') {
    return folder.create({ ...renderPlan(draftOfPartial(slug, readPartialPlan(file))), [COPIES.partial]: text })
  }
  const draft = await draftPlan(model, { ...readTaskFile(file), context: [], decisions: [] }, await files())
  folder.create({ ...renderPlan(redacted(draft, redact)), [COPIES.markdown]: redact(text) })
}

/** Two tasks may both be saved as task.md, and the second must not pass for done because the first is. */
export function requireSameSource(folder: PlanFolder, { kind, file }: FileSource, redact: Planner['redact']): void {
  const copy = folder.path(COPIES[kind])
  const textOf = (path: string) => redact(readText(path)).trim()
  if (existsSync(copy) && textOf(copy) === textOf(file)) return
  const remedy = `Rename the file to start a new plan, or go on with that one by its name, ${folder.slug}.`
  throw new UsageError(`${folder.path()} was not made from ${file} as it is now. ${remedy}`)
}
