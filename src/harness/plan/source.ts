import { existsSync, readdirSync } from 'node:fs'
import { extname, join, parse, relative } from 'node:path'
import { UsageError } from '../../lib/errors.ts'
import { readTaskFile, readText } from '../../lib/files.ts'
import { ISSUE_ID } from '../../youtrack/ids.ts'
import { fingerprint, requestFingerprint } from './fingerprints.ts'
import { FILES, PLANS, type PlanFolder } from './folder.ts'
import { draftOfPartial, renderPlan, renderPlanOf } from './new-plan.ts'
import { readPartialPlan } from './partial.ts'
import { draftPlan, type Planner } from './planner.ts'

const EXTENSIONS: Record<string, 'partial' | 'markdown'> = {
  '.json': 'partial',
  '.md': 'markdown',
  '.markdown': 'markdown',
  '.txt': 'markdown',
}

export interface FileSource {
  kind: 'partial' | 'markdown'
  slug: string
  file: string
}

export type Source = FileSource | { kind: 'plan'; slug: string } | { kind: 'issue'; id: string }

function slugsIn(root: string, stage: 'active' | 'completed'): string[] {
  const folder = join(root, PLANS, stage)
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

/** Writes the plan of a file. */
export async function planFile(folder: PlanFolder, { kind, slug, file }: FileSource, planner: Planner) {
  const text = readText(file)
  // A partial plan is copied with no redaction, since its checks must run as they were written.
  if (kind === 'partial') {
    return folder.create({ ...renderPlan(draftOfPartial(slug, readPartialPlan(file))), [FILES.partial]: text })
  }
  // If the file is in the checkout, it would be its own best match.
  const exclude = [...(planner.exclude ?? []), `./${relative(folder.root, file)}`]
  const draft = await draftPlan({ ...planner, exclude }, folder.root, {
    ...readTaskFile(file),
    context: [],
    decisions: [],
  })
  folder.create(renderPlanOf(planner.redact(text), draft))
}

/** Two tasks may both be saved as task.md, and the second must not pass for done because the first is. */
export function requireSameSource(folder: PlanFolder, { kind, file }: FileSource, redact: Planner['redact']): void {
  const fingerprintOf = (path: string) => (existsSync(path) ? fingerprint(redact(readText(path))) : undefined)
  const plannedFrom =
    kind === 'partial' ? fingerprintOf(folder.path(FILES.partial)) : requestFingerprint(folder, folder.read())
  if (plannedFrom === fingerprint(redact(readText(file)))) return
  const remedy = `Rename the file to start a new plan, or go on with that one by its name, ${folder.slug}.`
  throw new UsageError(`${folder.path()} was not made from ${file} as it is now. ${remedy}`)
}
