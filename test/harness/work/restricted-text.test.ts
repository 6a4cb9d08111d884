import { expect, test, vi } from 'vitest'
import { run as planCommand } from '../../../src/cli/commands/plan.ts'
import { inProcess } from '../plan/command.ts'
import { scratch, WORK } from '../run/rig.ts'
import { addRemote, BRANCH, holdTurn, planOf, startWork } from './rig.ts'

const SECRET = 'Our customer Zebrabank leaves us in March'
/** A planner that uses whatever it is shown. */
const plan = ({ text }) => (text.includes('Zebrabank') ? planOf('Please the bank', 'Tell Zebrabank') : planOf('Go on'))

test('a comment that is restricted during a task reaches no later prompt, commit or pull request', async () => {
  const seen = scratch()
  const { world, issue, coder, work, held, release, history, changed, repo, log } = await startWork({
    script: `case $n in
      1) ${WORK}; echo '// ${SECRET}' > src/a.js; echo 'Warning: Zebrabank';;
      2) ${holdTurn(2)}; touch stray;;
      3) rm stray;;
      4) echo '// A customer' > src/a.js;;
    esac`,
    settings: { deliver: [`cat "$BODY_FILE" > ${seen.path('body')}`] },
    replies: { plan },
  })
  const comment = issue.say('ann', `${SECRET}.`)
  issue.verdict = { goal: 'Zebrabank can download invoices.' }
  await issue.ready()
  const working = work()
  await held()
  expect(history()).toContain('Zebrabank')
  comment.restricted = true
  issue.verdict = {}
  await issue.ready()
  const callsBefore = world.model.calls.length
  release()

  expect(await working, log.join('\n')).toEqual(['done'])
  const later = [...coder.prompts().slice(2), ...world.model.calls.slice(callsBefore).map(({ text }) => text)]
  const said = [...later, history(), seen.read('body'), issue.closing()].join('\n')
  expect(said.match(/.*\n.*(?:Zebrabank|the bank).*/gi)).toBeNull()
  expect(coder.prompts()[3]).toContain('src/a.js: words of a restricted comment, near line 1')
  expect(changed()).toEqual(['src/a.js', 'src/step1.txt'])
  expect(repo.read('.git/issue-triage/plans/demo-1.1/TASK.md')).toContain('Tell Zebrabank')
})

test('a pushed plan leaves the branch with no forced push, and the next run is not shown it', async () => {
  const { issue, coder, work, repo, calls, log } = await startWork({
    settings: { deliver: ['git push -q origin "$BRANCH"'] },
    replies: { plan },
  })
  addRemote(repo)
  const comment = issue.say('ann', `${SECRET}.`)
  await issue.ready()
  await work()
  comment.restricted = true
  await issue.recheck()
  expect(await work(), log.join('\n')).toEqual(['done'])
  expect(calls('plan').at(-1).text + coder.prompts().at(-1)).not.toContain('Zebrabank')
  expect(repo.git('grep', '-hE', 'Zebrabank|T-01\\.', `origin/${BRANCH}`)).toBe('### T-01. Go on\n- [x] T-01. Go on')
})

test('a plan from the checkout is not used once an issue that it quotes is restricted', async () => {
  const { world, issue, coder, work, repo, history } = await startWork({ replies: { plan } })
  const other = world.tracker.createIssue({ summary: SECRET, assignee: null })
  world.tracker.link(issue.state, 'relates to', other)
  await issue.ready()
  vi.stubEnv('YOUTRACK_TOKEN', world.tracker.token)
  await inProcess(planCommand, 'DEMO-1', { dir: repo.dir }, world)
  expect(repo.read('.codex/tasks/active/demo-1/TASK.md')).toMatch(/Sources: `issue:DEMO-2`[\s\S]*Zebrabank/)
  world.tracker.edit(other, { restricted: true })
  await issue.ready()
  expect(await work()).toEqual(['done'])
  expect(coder.prompts().join() + history()).not.toContain('Zebrabank')
})

test('a restricted ready comment is repeated in no commit, pull request or closing comment', async () => {
  const seen = scratch()
  const { issue, work, history } = await startWork({
    settings: { deliver: [`cat "$BODY_FILE" > ${seen.path('body')}`] },
  })
  issue.verdict = { acceptance: ['Zebrabank gets its file.'] }
  await issue.ready()
  issue.comments('ready')[0].restricted = true
  expect(await work()).toEqual(['done'])
  expect(history() + seen.read('body') + issue.closing()).not.toContain('Zebrabank')
})

test.each([
  ['done', `${WORK}; echo 'Warning: ${SECRET}'`],
  ['blocked', `echo '${SECRET}' >&2; exit 1`],
])(
  "the closing comment of a %s run loses the agent's quote of a comment that is restricted later",
  async (end, script) => {
    const { issue, work, coder } = await startWork({ script })
    const comment = issue.say('ann', `${SECRET}.`)
    await issue.ready()
    expect([await work(), issue.closing()]).toEqual([[end], expect.stringContaining('Zebrabank')])
    comment.restricted = true
    await issue.ping()
    await vi.waitFor(() => expect(issue.closing()).not.toContain('Zebrabank'), { timeout: 5000 })
    // The comment still ends the run.
    await work()
    expect(coder.prompts()).toHaveLength(1)
  },
)
