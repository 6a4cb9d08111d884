import picomatch from 'picomatch'
import { isWithin } from '../plan/folder.ts'
import type { PlanFile } from '../plan/plan-file.ts'

type Rules = Pick<PlanFile, 'scope' | 'outOfScope'>

const isNegated = (glob: string) => glob.startsWith('!') && !glob.startsWith('!(')

export const isWholeRepository = ({ scope }: Rules): boolean => scope.every(isNegated)

/** Tells whether a path from the repository's root is in the scope. Out-of-scope globs win. */
export function scopeOf(rules: Rules): (path: string) => boolean {
  const included = matcher(rules.scope.filter((glob) => !isNegated(glob)))
  const excluded = matcher(
    [...rules.outOfScope, ...rules.scope.filter(isNegated)].map((glob) => (isNegated(glob) ? glob.slice(1) : glob)),
  )
  const whole = isWholeRepository(rules)
  return (path) => (whole || included(path)) && !excluded(path)
}

/** A folder stands for all that it holds, and a path such as `app/(shop)/[id]` for itself. */
function matcher(globs: string[]): (path: string) => boolean {
  const tidy = globs.map((glob) => glob.replaceAll('\\', '/').replace(/^\.?\/+|^\.$|\/+$/g, '') || '**')
  const literals = tidy.map((glob) => glob.replace(/\/\*\*$/, ''))
  const matches = picomatch([...tidy, ...tidy.filter((glob) => !glob.endsWith('*')).map((glob) => `${glob}/**`)], {
    dot: true,
  })
  return (path) => matches(path) || literals.some((folder) => isWithin(folder, path))
}
