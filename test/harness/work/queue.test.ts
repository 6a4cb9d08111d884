import { expect, test } from 'vitest'
import { isFor } from '../../../src/app/claims.ts'
import { workForever } from '../../../src/harness/work/poll.ts'
import { until } from '../../support/world.ts'
import { WORK } from '../run/rig.ts'
import { PLAN, review, startWork } from './rig.ts'

const OUTAGE = { raw: { status: 429, headers: { 'retry-after': '600' }, body: { error: { message: 'Later' } } } }

test('issues run `parallel` at a time, the most urgent and then the oldest first, and a blocked one holds up none', async () => {
  const { issue, addIssue, coder, work, changed } = await startWork({
    script: `name=$(basename $PWD); touch src/$name $home/$name; until test -e $home/released; do sleep 0.05; done
      test $name != demo-2 || exit 1`,
    settings: { parallel: 2 },
    fields: { fields: { Priority: 'Minor' } },
  })
  const others = ['Normal', 'Normal', 'Critical'].map((Priority) => addIssue({ fields: { Priority } }))
  await Promise.all([issue, ...others].map((each) => each.ready()))
  const working = work()
  await until(() => coder.home.has('demo-2') && coder.home.has('demo-4'))
  expect([issue, ...others].map((each) => each.notices().length)).toEqual([0, 1, 0, 1])
  coder.home.write('released', '')
  expect((await working).sort()).toEqual(['blocked', 'done', 'done', 'done'])
  expect(changed('issue-triage/demo-3')).toEqual(['src/demo-3'])
})

test('after two failures with nothing changed the worker backs off, and then tries one issue at a time', async () => {
  const { issue, addIssue, worker } = await startWork({ script: 'echo Usage limit reached >&2; exit 1' })
  const issues = [issue, addIssue(), addIssue(), addIssue()]
  await Promise.all(issues.map((each) => each.ready()))
  const waits = []
  async function wait(ms) {
    waits.push([ms / 60_000, issues.filter((each) => each.notices().length).length])
    if (waits.length === 2) throw new Error('Enough')
  }
  await expect(workForever(await worker(), wait)).rejects.toThrow('Enough')
  expect(waits).toEqual([
    [5, 2],
    [10, 3],
  ])
})

test('a blocked run is repeated after recheck, from the task that failed, and not when its verdict is confirmed', async () => {
  const script = `${WORK}; test $n != 2 || { echo "no credit, @lee" >&2; exit 1; }`
  const { issue, coder, work } = await startWork({ script, replies: { plan: PLAN } })
  await issue.ready()
  expect(await work()).toEqual(['blocked'])
  expect(issue.closing()).toMatch(/^@ann, coder could not finish[\s\S]*```\nno credit, @lee\n```/)
  issue.say('ann', 'I will top it up.')
  await issue.ready()
  expect(await work()).toEqual([])
  await issue.recheck()
  expect(await work()).toEqual(['done'])
  expect(coder.prompts().map((prompt) => /Your task: (T-\d+)/.exec(prompt)[1])).toEqual(['T-01', 'T-02', 'T-02'])
  expect(coder.prompts()[2]).toMatch(/What stopped it: .*no credit[\s\S]*I will top it up/)
  expect(issue.notices()).toEqual(['claimed', 'stopped', 'claimed', 'finished'])
})

test('an outage while planning, reviewing or posting ends no run and repeats no task', async () => {
  const { world, issue, coder, work, replies, commits, calls } = await startWork({
    replies: { plan: OUTAGE, review: OUTAGE },
  })
  await issue.ready()
  const faults = [{ status: 502, after: true }, { status: 403 }]
  world.tracker.fault = ({ method, path }) =>
    method === 'POST' && path.endsWith('/comments') ? faults.shift() : undefined
  for (const recover of [
    () => delete replies.plan,
    () => Object.assign(replies, { review: review(['met']) }),
    () => {},
  ]) {
    expect([await work(), issue.notices()]).toEqual([['blocked'], ['claimed']])
    recover()
  }
  expect([await work(), issue.notices()]).toEqual([['done'], ['claimed', 'finished']])
  expect([coder.prompts().length, calls('review').length, commits().length]).toEqual([1, 2, 2])
})

test('in an outage no more than two issues are claimed, and a config with no agents has the model do them', async () => {
  const files = { read: [], files: [{ path: 'src/export.txt', content: 'done' }], result: 'Written.', decision: null }
  const { issue, addIssue, work, replies, changed } = await startWork({
    config: { agents: undefined },
    replies: { files: OUTAGE },
  })
  const issues = [issue, addIssue(), addIssue()]
  await Promise.all(issues.map((each) => each.ready()))
  await work()
  expect(issues.map((each) => each.notices())).toEqual([['claimed'], ['claimed'], []])
  replies.files = files
  for (const other of issues.slice(1)) other.edit({ resolved: true })
  expect([await work(), changed()]).toEqual([['done'], ['src/export.txt']])
  expect(issue.closing()).toMatch(/llm has finished[\s\S]*unverified/)
})

test.each([
  ['bot', null, ['web', 'data', 'own']],
  ['bot', 'data', ['data']],
  ['bot', 'away', ['web', 'data', 'own']],
  ['own-login', 'data', ['own']],
  ['ann', null, []],
])('an issue assigned to %s, with %s as the best agent, is for %j', (assignee, best, expected) => {
  const on = { available: true }
  const agents = {
    web: on,
    data: on,
    own: { ...on, login: 'own-login' },
    away: {},
    other: { ...on, projects: ['OPS'] },
  }
  const issue = { assignees: [assignee], project: { key: 'DEMO' } }
  expect(Object.keys(agents).filter((name) => isFor(name, issue, { bot: 'bot', agents }, best))).toEqual(expected)
})
