import { describe, expect, test } from 'vitest'
import { askQuestion } from '../../../src/app/ask.ts'
import { FEES } from '../../support/points.ts'
import { isRunning, WORK } from '../run/rig.ts'
import { holdTurn, PLAN, planOf, startWork } from './rig.ts'

const WORK_AND_HOLD = `${WORK}; ${holdTurn(1)}`
const ROW = '| D-09 | Which icon should the button have? | A disk / An arrow | Open | |'

describe('people write during a run', () => {
  test('it goes on with a corrected decision and description, and the last task is not the end of it', async () => {
    const { issue, coder, work, held, release, commits } = await startWork({
      script: WORK_AND_HOLD,
      fields: { points: [FEES] },
    })
    await issue.ping()
    await issue.posted('question')
    issue.say(FEES.addressee, '1')
    await issue.ready()
    const working = work()
    await held()
    issue.answer(FEES, FEES.addressee, 'Sorry, I meant the other one')
    issue.edit({ description: `${issue.state.description} Put the date in the name.` })
    release()
    expect(await working).toEqual(['done'])
    expect(coder.prompts()[0]).toContain(`Decided: ${FEES.options[0]}`)
    expect(coder.prompts()[1]).toContain(`Decided: ${FEES.options[1]}`)
    expect(coder.prompts()[1]).toContain('Put the date in the name.')
    expect(commits()[1]).toBe('DEMO-1 T-02. Bring the work in line with the changed issue')
  })

  test('stop ends the agent, and resume goes on under the same claim', async () => {
    const { issue, coder, work, held, changed } = await startWork({ script: WORK_AND_HOLD })
    await issue.ready()
    const working = work()
    await held()
    issue.say('lee', '@triage-bot stop')
    expect([await working, await isRunning(coder.home.read('held'))]).toEqual([['waiting'], false])
    expect([issue.closing(), changed()]).toEqual([expect.stringContaining('@triage-bot resume'), ['src/step1.txt']])
    issue.say('lee', '@triage-bot resume')
    await issue.ready()
    expect([await work(), issue.notices()]).toEqual([['done'], ['claimed', 'interrupted', 'finished']])
  })

  test.each([
    ['a new question', (issue) => issue.points.push(FEES) && issue.say('ann', 'And what about fees?'), /started/, 1],
    ['a new assignee', (issue) => issue.edit({ assignee: 'ann' }), /no longer for this agent/, 1],
    ['resolving it', (issue) => issue.edit({ resolved: true }), /was resolved/, 0],
  ])('%s keeps the next task from starting', async (_, act, said, worktreesLeft) => {
    const { issue, coder, work, held, release, worktrees } = await startWork({
      script: WORK_AND_HOLD,
      replies: { plan: PLAN },
    })
    await issue.ready()
    const working = work()
    await held()
    act(issue)
    release()
    expect([await working, await work(), coder.prompts().length]).toEqual([['waiting'], [], 1])
    expect([issue.closing(), worktrees().length]).toEqual([expect.stringMatching(said), worktreesLeft])
  })
})

describe('a question from the work', () => {
  test("under an agent's own login is tracked too, is asked once, and an overrule makes it an assumption", async () => {
    const { world, issue, coder, repo, work, worker } = await startWork({
      script: `if test $n = 1; then echo '${ROW}'; else ${WORK}; fi`,
      settings: { login: 'coder-bot' },
      fields: { assignee: 'coder-bot' },
    })
    const own = {
      env: { YOUTRACK_TOKEN: world.tracker.tokenFor('coder-bot') },
      changes: { youtrack: { url: world.tracker.url, botLogin: world.tracker.bot } },
    }
    await issue.ready()
    expect([await work(repo, own), (await issue.posted('question')).author]).toEqual([['waiting'], 'coder-bot'])
    const again = { question: 'which icon should  the button have?', options: [] }
    expect(await askQuestion(await worker(), issue.id, again)).toMatchObject({ result: 'asked before' })
    await issue.becomes('waiting')
    issue.say('ann', '@triage-bot ready')
    await issue.ready()
    expect([await work(repo, own), issue.comments('question').length]).toEqual([['done'], 1])
    expect(coder.prompts()[1]).toMatch(/Which icon.*Left to whoever does the work/)
  })

  test('is not posted past the limit', async () => {
    const { issue, work } = await startWork({ script: `echo '${ROW}'`, config: { questions: { max: 0 } } })
    await issue.ready()
    expect([await work(), issue.comments('question')]).toEqual([['blocked'], []])
    expect(issue.closing()).toMatch(/cannot ask any more[\s\S]*Which icon/)
  })
})

test("with approvePlan, only the lead's option 1 starts the work, and an objection brings a new plan", async () => {
  const { issue, coder, work, replies, calls } = await startWork({ settings: { approvePlan: true } })
  async function answer(login, question, evidence, option) {
    issue.verdict = { answers: [{ question, status: 'answered', evidence, decision: evidence, option }] }
    issue.say(login, evidence)
    await issue.ready()
    return work()
  }
  await issue.ready()
  expect(await work()).toEqual(['waiting'])
  expect(issue.comments('question')[0].text).toMatch(/^@lee, .*this plan[\s\S]*Write the serializer[\s\S]*`src\/\*\*`/)
  expect(await answer('ann', 1, 'Looks fine to me', 1)).toEqual(['waiting'])
  replies.plan = planOf('Use the report library')
  expect(await answer('lee', 2, 'No serializer of our own, please', null)).toEqual(['waiting'])
  expect(calls('plan')[1].text).toContain('No serializer of our own')
  expect([issue.comments('question')[2].text, coder.prompts()]).toEqual([expect.stringContaining('report library'), []])

  issue.say('lee', '1')
  await issue.ready()
  expect([await work(), coder.prompts()]).toEqual([['done'], [expect.stringContaining('T-01. Use the report')]])
  expect(calls('review')[0].text).not.toContain('this plan')
})
