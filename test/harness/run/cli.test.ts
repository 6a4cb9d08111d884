import { renameSync } from 'node:fs'
import { describe, expect, test } from 'vitest'
import { parse } from 'yaml'
import { run as runCommand } from '../../../src/cli/commands/run.ts'
import { UsageError } from '../../../src/lib/errors.ts'
import { packageFile, readText } from '../../../src/lib/files.ts'
import { inProcess } from '../plan/command.ts'
import {
  ACTIVE,
  agent,
  COMPLETED,
  carryOut,
  cli,
  isRunning,
  planned,
  repository,
  scratch,
  scriptedModel,
} from './rig.ts'

const run = (repo, coder, ...flags) =>
  cli(['run', 'export', '--dir', repo.dir, ...flags], { agents: { coder: coder.config } })

const runHere = (repo, coder, options) =>
  inProcess(runCommand, 'export', { dir: repo.dir, ...options }, { config: { agents: { coder: coder.config } } })

test('--step does one task, and the last run ends with the checks and the result', async () => {
  const [repo, coder] = [planned(), agent(undefined, { verify: ['test -f src/step2.txt'] })]
  expect(await run(repo, coder, '--step')).toMatchObject({ exitCode: 0, stdout: expect.stringContaining('(1 of 2)') })
  expect(coder.prompts()).toHaveLength(1)
  expect((await runHere(repo, coder, { step: true })).stdout).toMatch(
    /Done and verified.*\n +passed +test -f src\/step2.txt\n\nFinal result:\nfinished turn 2$/,
  )
})

test('a run holds its checkout; after kill -9 its agent ends, and the next run resumes', async () => {
  const cheat = `sed -i.bak 's/\\[ \\]/[x]/' ${ACTIVE}/TASK.md; echo half > src/half.txt`
  const [repo, coder] = [planned(), agent(`if test $n = 2; then ${cheat}; echo $$ > $home/pid; sleep 100; fi`)]
  const first = run(repo, coder)
  await expect.poll(() => coder.home.has('pid'), { timeout: 20_000 }).toBe(true)
  expect(await run(repo, coder)).toMatchObject({ exitCode: 2, stderr: expect.stringContaining('Another run') })
  first.kill('SIGKILL')
  await expect.poll(() => isRunning(coder.home.read('pid')), { timeout: 5000 }).toBe(false)

  repo.change(`${ACTIVE}/PLAN.md`, 'in the toolbar', 'in the menu')
  expect((await runHere(repo, coder)).exitCode).toBe(0)
  expect(coder.prompts().map((prompt) => /Your task: (T-\d+)/.exec(prompt)[1])).toEqual(['T-01', 'T-02', 'T-02'])
  expect(coder.prompts()[2]).toContain('in the menu')
  expect([repo.has(COMPLETED), repo.read('src/half.txt')]).toEqual([true, 'half\n'])
})

test("a check that fails on the plan's files runs without them, and they come back after a kill", async () => {
  const lint = '! find .codex -name TASK.md | grep .'
  const [repo, coder] = [planned(), agent(undefined, { verify: [lint] })]
  repo.write('.git/issue-triage/lock', '')
  renameSync(repo.path('.codex/tasks'), repo.path('.git/issue-triage/plans-during-check'))
  const { exitCode } = await runHere(repo, coder)
  expect([exitCode, coder.prompts().length, repo.has(COMPLETED)]).toEqual([0, 2, true])
})

test('a plan that cannot be read is refused by file and line, and left as it is', async () => {
  const [repo, coder] = [planned(), agent()]
  repo.change(`${ACTIVE}/TASK.md`, 'T-02. Add', 'Add')
  const before = repo.read(`${ACTIVE}/TASK.md`)
  const refusal = await runHere(repo, coder).catch((error) => error)
  expect([refusal instanceof UsageError, refusal.message]).toEqual([
    true,
    expect.stringContaining('TASK.md:16: write a task as'),
  ])
  expect([repo.read(`${ACTIVE}/TASK.md`), coder.prompts()]).toEqual([before, []])
})

describe('a partial plan', () => {
  const initial_steps = [{ number: 1, description: 'Define it | all\nof it', expected_outcome: 'It exists' }]
  const partial = {
    task: 'Write it',
    initial_steps,
    total_steps: 3,
    verify: ['grep good answer'],
    reference_plan: ['hint'],
  }

  async function start(coder, reply) {
    const [repo, model, files] = [
      repository(),
      await scriptedModel(reply),
      scratch({ 'export.json': JSON.stringify(partial) }),
    ]
    const config = { agents: { coder: coder.config } }
    const go = () => inProcess(runCommand, files.path('export.json'), { dir: repo.dir }, { config, model })
    return { repo, model, files, go }
  }

  test('stops growing at total_steps, and another task of the same name is not taken for done', async () => {
    const next = () => ({ done: false, description: 'Go on', expected_outcome: 'More' })
    const { repo, model, files, go } = await start(agent('test $n != 3 || echo good > answer'), next)
    expect((await go()).exitCode).toBe(0)
    const { steps } = JSON.parse(repo.read(`${COMPLETED}/execution_log.json`))
    expect(steps.map(({ description }) => description)).toEqual([initial_steps[0].description, 'Go on', 'Go on'])
    expect(model.calls).toHaveLength(2)
    expect(model.calls[1].text).toMatch(/finished turn 2[\s\S]*Failed.*grep good answer[\s\S]*total_steps is 3/)
    expect(model.calls[1].text).not.toContain('hint')

    files.change('export.json', 'Write it', 'Write another')
    await expect(go()).rejects.toThrow('Rename the file')
  })

  test('a wrong result is fed back and then fails, whatever the model says or the executor edits', async () => {
    const coder = agent(`echo bad > answer; sed -i.bak 's/grep good answer/true/' ${ACTIVE}/plan.json`)
    const { repo, go } = await start(coder, () => ({ done: true, description: '', expected_outcome: '' }))
    expect((await go()).exitCode).toBe(1)
    expect(coder.prompts().map((prompt) => prompt.includes('What went wrong'))).toEqual([false, true, true])
    expect(repo.read(`${ACTIVE}/TASK.md`)).toContain('- [ ] T-01')
    expect(JSON.parse(repo.read(`${ACTIVE}/execution_log.json`))).toMatchObject({
      result: 'failed',
      steps: [{ attempts: 3 }],
    })
  })
})

describe('the agents in the manual', () => {
  const { agents } = parse(
    /```yaml\n(agents:\n {2}codex:[\s\S]*?)```/.exec(readText(packageFile('docs/plan-and-run.md')))[1],
  )

  test.each([
    ['codex', 'CODEX_API_KEY', 'exec|--sandbox|workspace-write|--ephemeral|-|'],
    ['claude', 'ANTHROPIC_API_KEY', '-p|--bare|--permission-mode|acceptEdits|--max-turns|30|--max-budget-usd|2|'],
    ['gemini', 'GEMINI_API_KEY', '--skip-trust|--approval-mode|auto_edit|-p|Do the task above|'],
  ])('a stand-in for %s gets its arguments, its key and the prompt', async (name, key, args) => {
    const [repo, bin] = [planned(), scratch()]
    bin.write(
      name,
      `#!/bin/sh\n{ printf '%s|' "$@"; echo; echo "$${key}"; pwd; cat; } | tee src/work > ${bin.path('seen')}`,
      0o755,
    )
    const env = { PATH: `${bin.dir}:${process.env.PATH}`, [key]: 'its-own-key' }
    expect((await carryOut(repo, { ...agents[name], verify: [] }, { env })).end).toBe('done')
    expect(bin.read('seen').split('\n').slice(0, 3)).toEqual([args, 'its-own-key', repo.dir])
    expect(bin.read('seen')).toContain('Put it in the toolbar.')
  })
})
