// A formatter or a linter may read the plans' files, which are no part of the project, and fail on them.
import { cpSync, existsSync, mkdirSync, renameSync, rmSync } from 'node:fs'
import { dirname, join } from 'node:path'
import type { Repository } from '../../git/repository.ts'
import { FILES, PLANS, type Plan } from '../plan/folder.ts'
import { type Check, runCheck } from './checks.ts'
import type { Run } from './run.ts'

/** Out of the checks' sight, and on the checkout's own disk, so that one rename moves the folder whole. */
const hidingPlace = ({ root, gitDir, privateDir }: Repository) =>
  gitDir === join(root, '.git') ? join(privateDir, 'plans-during-check') : `${root}.plans-during-check`

const namesPlanFile = ({ output }: Check) =>
  ['.codex', FILES.tasks, FILES.plan, FILES.log].some((name) => output.includes(name))

export const arePlansHidden = (repository: Repository): boolean => existsSync(hidingPlace(repository))

/** Puts the plans' folder back, also after a kill. A plan that was written meanwhile stays. */
export function restorePlans(repository: Repository): void {
  if (!arePlansHidden(repository)) return
  const [hidden, plans] = [hidingPlace(repository), join(repository.root, PLANS)]
  mkdirSync(dirname(plans), { recursive: true })
  if (existsSync(plans)) cpSync(hidden, plans, { recursive: true, force: false })
  else renameSync(hidden, plans)
  rmSync(hidden, { recursive: true, force: true })
}

async function withoutPlans(repository: Repository, check: () => Promise<Check>): Promise<Check> {
  const restore = () => restorePlans(repository)
  renameSync(join(repository.root, PLANS), hidingPlace(repository))
  process.once('exit', restore)
  try {
    return await check()
  } finally {
    process.off('exit', restore)
    restore()
  }
}

/** Runs a plan's checks where the executor works. One that fails and names a plan's file runs again without the plans. */
export async function runChecksInTree(run: Run, plan: Plan): Promise<Check[]> {
  const checks: Check[] = []
  for (const command of run.verifyOf(plan)) {
    const check = () => runCheck(command, run.checksProcess, run.redact)
    const first = await check()
    const mayBePlansFault = namesPlanFile(first) && existsSync(join(run.repository.root, PLANS))
    checks.push(mayBePlansFault ? await withoutPlans(run.repository, check) : first)
  }
  return checks
}
