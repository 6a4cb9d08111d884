import { existsSync, readFileSync, rmSync } from 'node:fs'
import { join } from 'node:path'
import { z } from 'zod'
import { foldersUpFrom } from '../../git/package-dir.ts'
import { hashOf } from '../../triage/index.ts'
import { type Plan, writeWhole } from '../plan/folder.ts'
import { readJson } from '../plan/json-file.ts'
import { type Check, failedOf, runCheck } from '../run/checks.ts'
import { runChecksInTree } from '../run/checks-in-tree.ts'
import { outputOf } from '../run/problems.ts'
import type { Run } from '../run/run.ts'
import { pathsOf } from '../run/tree.ts'
import { Blocker } from './blocker.ts'
import { type IssueJob, save } from './job.ts'

/** By manifest: the files that tell the package manager, and its install. Cargo and Go install as they build. */
const INSTALLS: Record<string, [files: string[], command: string][]> = {
  'package.json': [
    [['pnpm-lock.yaml'], 'pnpm install --frozen-lockfile'],
    [['yarn.lock', '.yarnrc.yml'], 'yarn install --immutable'],
    [['bun.lock'], 'bun install --frozen-lockfile'],
    [['bun.lockb'], 'bun install --frozen-lockfile'],
    [['package-lock.json'], 'npm ci'],
    [['npm-shrinkwrap.json'], 'npm ci'],
    [['yarn.lock'], 'yarn install --frozen-lockfile'],
  ],
  'pyproject.toml': [
    [['uv.lock'], 'uv sync --locked'],
    [['poetry.lock'], 'poetry install'],
    [['pdm.lock'], 'pdm sync'],
  ],
  Pipfile: [[['Pipfile.lock'], 'pipenv sync --dev']],
  Gemfile: [[['Gemfile.lock'], 'bundle install']],
  'composer.json': [[['composer.lock'], 'composer install']],
  'mix.exs': [[['mix.lock'], 'mix deps.get']],
}

interface SetupCommand {
  command: string
  /** A path from the repository's root. */
  dir: string
}

/** The installs that a package's lock files call for. In a monorepo they may be in a folder above it. */
export function defaultSetup(root: string, packageDir: string): SetupCommand[] {
  return Object.entries(INSTALLS).flatMap(([manifest, managers]) => {
    for (const dir of foldersUpFrom(packageDir)) {
      const has = (name: string) => existsSync(join(root, dir, name))
      const found = has(manifest) && managers.find(([files]) => files.every(has))
      if (found) return [{ command: found[1], dir }]
    }
    return []
  })
}

/** Runs `setup` in a checkout of the run's branch. Returns the command that failed, if one did. */
export async function runSetup(run: Run, root: string): Promise<Check | undefined> {
  const { packageDir } = run.repository
  const commands = run.agent.setup?.map((command) => ({ command, dir: packageDir })) ?? defaultSetup(root, packageDir)
  // Husky would write its hooks path to the git settings, which the user's checkout shares.
  const env = { HUSKY: '0', ...run.process.env }
  for (const { command, dir } of commands) {
    const result = await runCheck(command, { ...run.process, env, cwd: join(root, dir) }, run.redact)
    if (!result.passed) return result
  }
  return undefined
}

/** Readies the worktree for the agent, once for each run, and learns which checks fail before it starts. */
export async function prepareWorktree(job: IssueJob, plan: Plan): Promise<void> {
  const { run, progress } = job
  const mark = join(run.repository.privateDir, 'prepared')
  const preparedFor = hashOf(progress.start, run.agent.setup)
  if (progress.failedBefore && existsSync(mark) && readFileSync(mark, 'utf8') === preparedFor) return

  await leavingOutNewFiles(run, async () => {
    const failed = await runSetup(run, run.repository.root)
    if (failed) {
      const output = outputOf({ checks: [failed] })
      const message = `The setup failed (${failed.ending}): ${failed.command}.\n${output}`
      throw new Blocker('setup', message, { names: [failed.command], quotes: [output] })
    }
    if (progress.failedBefore) return
    const hasBegun = plan.tasks.some(({ number, done }) => number > 0 && done)
    const checks = hasBegun ? [] : await runChecksInTree(run, plan)
    save(job, { failedBefore: failedOf(checks) })
  })
  writeWhole(mark, preparedFor)
}

/** Notes that the files which `work` changes are not the agent's. The list from before it survives a kill. */
async function leavingOutNewFiles({ repository, tree }: Run, work: () => Promise<void>): Promise<void> {
  const file = join(repository.privateDir, 'before-setup.json')
  if (!existsSync(file)) writeWhole(file, JSON.stringify(pathsOf((await repository.status()).changes)))
  try {
    await work()
  } finally {
    tree.afterChecks(readJson(file, z.array(z.string())), await repository.status(), () => false)
    rmSync(file)
  }
}
