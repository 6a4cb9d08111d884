import { UsageError } from '../../lib/errors.ts'
import { BULLET, fieldsIn, itemAt, type Page, type Span } from './markdown.ts'
import { codeSpans } from './text.ts'

/** An agent's `checks`: a shell command by name. */
export type NamedChecks = Record<string, string>

const LEADING_BULLET = new RegExp(`^\\s*${BULLET}\\s+`)

/** The configured spelling of a name, which people and models may write in any letter case. */
export function findCheck(name: string, known: NamedChecks): string | undefined {
  const names = Object.keys(known)
  return names.find((other) => other === name) ?? names.find((other) => other.toLowerCase() === name.toLowerCase())
}

/** The commands of the checks that a plan names. Skipping an unknown name would verify less than the plan says. */
export function commandsOf(plan: { checks: string[] }, known: NamedChecks = {}): string[] {
  return plan.checks.map((name) => {
    const found = findCheck(name, known)
    if (found) return known[found] as string
    const offered = Object.keys(known).join(', ') || 'none'
    const remedy = `Correct "Extra checks" in PLAN.md, or add it to the agent's "checks" in the config.`
    throw new UsageError(`The plan names the check "${name}", but the agent has ${offered}. ${remedy}`)
  })
}

/** The names after `Extra checks:`, or in a list under it. */
export function readCheckNames(page: Page, rules: Span): string[] {
  // A "Done when" line is a model's text, and may start with the same words.
  const doneWhen = fieldsIn(page, rules, ['done when']).map(({ line }) => itemAt(page, line))
  const fields = fieldsIn(page, rules, ['extra checks', 'extra check']).filter(
    ({ line }) => !doneWhen.some(({ start, end }) => start < line && line < end),
  )
  const lines = fields.flatMap(({ line, value }) => [value, ...page.prose.slice(line + 1, itemAt(page, line).end)])
  return [...new Set(lines.flatMap(namesIn))]
}

/** Names stand between commas, with or without backticks. Words in brackets, or beside a name in backticks, are a note. */
function namesIn(line: string): string[] {
  const parts = line
    .replace(LEADING_BULLET, '')
    .replace(/\s\([^()`]*\)/g, '')
    .split(/[,;]/)
  return parts.flatMap((part) => {
    const quoted = codeSpans(part)
    if (quoted.length) return quoted
    const name = part.trim().replace(/\.$/, '')
    return /^(?:none|-)?$/i.test(name) ? [] : [name]
  })
}
