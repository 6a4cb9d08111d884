import { expect, onTestFinished, test } from 'vitest'
import { readIssueState } from '../../../src/app/issue-state.ts'
import { wire } from '../../../src/cli/runner.ts'
import { openTracker } from '../../../src/cli/worker.ts'
import { parseConfig } from '../../../src/config/load.ts'
import { openSecrets } from '../../../src/config/secrets.ts'
import { decisionLines } from '../../../src/harness/plan/decisions.ts'
import { planFolder } from '../../../src/harness/plan/folder.ts'
import { carryOver, planIssue, replanIssue } from '../../../src/harness/work/issue-plan.ts'
import { CLEAR, DELAY } from '../../support/points.ts'
import { startWorld } from '../../support/world.ts'
import { repository } from '../run/rig.ts'

const PLAN_FILE = '.codex/tasks/active/demo-1/PLAN.md'
const planWith = (title) => ({
  goal: '',
  acceptance: [],
  scope: ['src/**'],
  outOfScope: [],
  notToDo: [],
  stepLists: null,
  tasks: [{ title, detail: '', expected_outcome: '' }],
  decisions: [],
})
const TONE = { ...DELAY, question: 'Which tone should the reminder have?', options: ['Friendly', 'Formal'] }
const RECALLED = { issue: 'DEMO-9', question: 'Which channel?', text: 'By mail', by: 'olga' }

/** A ready issue, and a checkout to plan it in. */
async function readyIssue(fields) {
  const world = await startWorld()
  const issue = world.issue(fields)
  const script = { plan: planWith('Send the reminder'), verdict: undefined }
  issue.reply = (call) =>
    call.body.response_format.json_schema.name === 'plan' ? script.plan : (script.verdict ?? issue.judgement(call))
  await issue.ping()
  await issue.posted('ready')
  const config = parseConfig(world.config)
  const secrets = await openSecrets(config, world.env)
  onTestFinished(secrets.close)
  const wiring = wire(config, secrets)
  const tools = { ...wiring, ...(await openTracker(wiring)) }
  const repo = repository({ 'src/zone.ts': 'const named = "by the ready comment"\n' })

  /** The issue now, with some fields of its `ready` comment replaced. */
  async function state(changes = {}) {
    await world.quiet()
    const now = await readIssueState(tools, issue.id)
    return { ...now, ready: { ...now.ready, post: { ...now.ready.post, ...changes } } }
  }
  return { issue, script, tools, repo, state, folder: planFolder(repo.dir, 'demo-1') }
}

test('a plan carries files, assumptions and recalled decisions, which bind only while they are listed', async () => {
  const { issue, script, tools, repo, state, folder } = await readyIssue({
    points: [DELAY, TONE].map((point) => ({ ...point, risk: 12 })),
  })
  const first = await state({ files: ['src/zone.ts'], recalled: [RECALLED] })
  const binding = () => decisionLines(folder.read().decisions).join('\n')
  first.conversation.issue.textFields = [{ name: 'Acceptance criteria', text: 'Never at night' }]
  await planIssue(tools, first, folder)
  expect(folder.read().rules).toContain('> Acceptance criteria:\n> Never at night')
  expect(issue.calls.at(-1).text).toContain('by the ready comment')
  expect(issue.calls.at(-1).text).toContain('Assumed, with no answer: 2 days')
  expect(folder.read().rules).toContain('Files to start from: src/zone.ts')
  expect(binding()).toMatch(/Assumed, with no answer: 2 days[\s\S]*By mail — Decided by olga on DEMO-9/)

  // A person's edits of the plan outlast a verdict that has not changed.
  repo.change(PLAN_FILE, /Assumed, with no answer: Friendly[^|]*/, 'Formal, says Lee ')
  repo.change(PLAN_FILE, 'sends one reminder', 'sends just one reminder')
  const edited = repo.read(PLAN_FILE)
  carryOver({ folder, redact: tools.redact }, first)
  expect(repo.read(PLAN_FILE)).toBe(edited)

  script.verdict = { ...CLEAR, acceptance: ['The reminder goes out after a week.'] }
  issue.say('ann', 'No, wait a week before the reminder.')
  const second = await state()
  for (const _ of ['once', 'again']) carryOver({ folder, redact: tools.redact }, second)
  expect(binding()).not.toMatch(/2 days|By mail/)
  expect(binding()).toContain('Formal, says Lee')
  expect(folder.read().rules.match(/Done when: The reminder goes out after a week/g)).toHaveLength(1)

  carryOver({ folder, redact: tools.redact }, first)
  expect(binding()).toContain('Assumed, with no answer: 2 days')
  expect(folder.read().rules).toMatch(/after a week[\s\S]*Done when: An order left unpaid/)
})

test('a new plan heeds the refusal of the last one, and knows what a finished one did', async () => {
  const { issue, script, tools, state, folder } = await readyIssue()
  const titles = () => folder.read().tasks.map(({ title }) => title)
  await planIssue(tools, await state(), folder)
  issue.say('lee', 'Not like that: use the mail queue.')
  const refused = await state()

  script.plan = { raw: { status: 400, body: { error: { message: 'No' } } } }
  await expect(replanIssue(tools, refused, folder)).rejects.toThrow()
  expect(titles()[1]).toBe('Send the reminder')
  script.plan = planWith('Queue the reminder')
  await replanIssue(tools, refused, folder)
  expect(issue.calls.at(-1).text).toMatch(/use the mail queue[\s\S]*<refused_plan>[\s\S]*Send the reminder/)
  expect(titles().slice(1)).toEqual(['Queue the reminder'])

  folder.complete()
  await planIssue(tools, refused, folder)
  expect(issue.calls.at(-1).text).toContain('<finished_plan>\n- Queue the reminder')
})
