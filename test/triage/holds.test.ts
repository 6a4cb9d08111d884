// Holds, dependencies, hand-overs, and what counts as a change once the work is done.
import { expect, test } from 'vitest'
import { settingsFor } from '../../src/app/settings.ts'
import { parseConfig } from '../../src/config/load.ts'
import { draftIssue, urgencyOf, whyIgnored } from '../../src/triage/index.ts'
import { RunNotice } from '../../src/triage/run-notices.ts'
import { renderComment } from '../../src/youtrack/comments/render.ts'
import { CHANNEL, CLEAR, DELAY } from '../support/points.ts'
import { asked, BOT, remark, simulate } from './simulation.ts'

const OLDER = { key: 'DEMO-7', created: 0, resolved: false, isHeldAsDuplicate: false }
const hold = (reason, fields) => ({ hold: { reason, text: 'This is why.', ...fields } })
const CODE = { codebase: { commits: [] }, map: '', looks: [], excerpts: [{ path: 'src/remind.ts', text: 'send()' }] }

function showing(issue = OLDER, options = {}) {
  const sim = simulate(options)
  sim.material = { ...sim.material, code: CODE, items: [{ name: issue.key, text: issue.key, sources: [], issue }] }
  return sim
}

function runNotice(sim, about, fields) {
  const post = { kind: 'notice', about, key: `${about}:1`, language: 'en', agent: 'coder', branch: 'work', ...fields }
  sim.say(BOT, renderComment(RunNotice.parse(post), BOT))
}

const HOLDS = [
  ['done', { ...hold('done'), files: ['./src/remind.ts:3'] }, 'ann', 'src/remind.ts'],
  ['duplicate', hold('duplicate', { issue: 'demo-7' }), 'ann', 'DEMO-7'],
  ['postponed', hold('postponed', { evidence: 'not now' }), 'pedro', 'This is why.'],
  ['too-large', hold('too-large', { parts: ['By mail', 'By phone'] }), 'lee', 'By phone'],
]

test.each(HOLDS)(
  '%s is told once, asks nothing, and does not return once overruled',
  async (reason, reply, told, shows) => {
    const sim = showing()
    expect(await remark(sim, 'pedro', 'Not now, please.', { ...reply, questions: [DELAY] })).toBe('blocked')
    expect(sim.posted()).toMatchObject([
      { reason, words: expect.stringMatching(`^@${told}[^]*${shows}[^]*@${BOT} ready`) },
    ])
    expect(await remark(sim, 'lee', `@${BOT} ready`, reply)).toBe('ready')
    sim.loseDatabase()
    expect([await remark(sim, 'ann', 'Thanks.', reply), sim.posted('blocked')]).toEqual(['ready', []])
  },
)

test.each([
  ['done, with a file that was not shown', { ...hold('done'), files: ['src/other.ts'] }, OLDER],
  ['a duplicate of an issue that was not shown', hold('duplicate', { issue: 'DEMO-8' }), OLDER],
  ['a duplicate of a resolved issue', HOLDS[1][1], { ...OLDER, resolved: true }],
  ['a duplicate of a newer issue', HOLDS[1][1], { ...OLDER, created: Number.MAX_SAFE_INTEGER }],
  ['a duplicate of a duplicate', HOLDS[1][1], { ...OLDER, isHeldAsDuplicate: true }],
  ['postponed by a passer-by', hold('postponed', { evidence: 'Not now' }), OLDER],
  ['postponed with no evidence', hold('postponed'), OLDER],
])('%s is no hold', async (_name, reply, issue) => {
  expect(await remark(showing(issue), 'sam', 'Not now', reply)).toBe('ready')
})

test("too-large waits until the issue is an agent's, and done never applies after an agent's work", async () => {
  const own = showing(OLDER, { config: { projects: { DEMO: { triage: 'all' } } } })
  own.fields = { assignees: ['pedro'] }
  expect(await remark(own, 'ann', 'All of it.', HOLDS[3][1])).toBe('ready')
  own.fields = {}
  expect([await own.run(), own.prompts.length]).toEqual(['blocked', 1])

  const built = showing()
  runNotice(built, 'claimed', { run: 1, worker: 'one' })
  expect(await remark(built, 'ann', 'Looks good.', HOLDS[0][1])).toBe('ready')
})

test.each([
  ['1', 'blocked'],
  ['2', 'ready'],
])(
  'the option to wait is evidence of a postponement only for whoever chose it: %s gives %s',
  async (number, status) => {
    const sim = await asked([{ ...DELAY, options: ['Wait for the merge: less work', 'Build it now: more work'] }])
    expect(await remark(sim, 'ann', number, hold('postponed', { evidence: 'Wait for the merge' }))).toBe(status)
    expect(await remark(sim, 'ann', 'It is merged, go ahead.')).toBe('ready')
  },
)

test('a passer-by lifts no "not now" and changes no goal', async () => {
  const sim = showing()
  await remark(sim, 'lee', 'Not now.', HOLDS[2][1])
  expect([await remark(sim, 'sam', 'Go ahead!'), await remark(sim, 'sam', 'Please!')]).toEqual(['blocked', 'blocked'])
  expect(await remark(sim, 'lee', 'Go ahead.')).toBe('ready')
  await remark(sim, 'sam', 'Remind everybody.', { goal: 'Everybody is reminded.' })
  expect(sim.posted('ready')).toMatchObject([{ goal: CLEAR.goal }])
})

test('once "not now" is overruled, only newer words hold the issue', async () => {
  const sim = showing()
  sim.say('ann', 'Let us wait.')
  await remark(sim, 'lee', 'Not now.', HOLDS[2][1])
  await remark(sim, 'lee', `@${BOT} ready`)
  const waiting = hold('postponed', { evidence: 'Let us wait' })
  expect([await remark(sim, 'pedro', 'Thanks.', waiting), await remark(sim, 'pedro', 'Let us wait.', waiting)]).toEqual(
    ['ready', 'blocked'],
  )
})

test('a dependency blocks in place of ready, mentions nobody, and ends with no call', async () => {
  const sim = simulate()
  sim.link('dependsOn', 'HR-1', { isReadable: false })
  expect(await sim.run()).toBe('blocked')
  expect(sim.posted()[0].words.replace(/`.*?`/g, '')).toMatch(/^[^@]*HR-1[^@]*$/)
  sim.links[0].resolved = true
  expect([await sim.run(), sim.prompts.length]).toEqual(['ready', 1])
  sim.links[0].resolved = false
  expect([await sim.run(), await remark(sim, 'lee', `@${BOT} ready`)]).toEqual(['blocked', 'ready'])
})

test('with a repository, the code is read again when a dependency is resolved', async () => {
  const sim = simulate({ config: { projects: { DEMO: { repository: { url: 'shop' } } } } })
  sim.link('dependsOn', 'DEMO-2')
  await sim.run()
  sim.links[0].resolved = true
  expect([await sim.run(), await sim.run(), sim.prompts.length]).toEqual(['ready', 'ready', 2])
})

test('a response is posted once, and to an outsider not from the code', async () => {
  const sim = showing()
  const responding = (to) => ({ response: { to, text: 'It goes by mail today.' } })
  await remark(sim, 'pedro', 'How does it work today?', responding('pedro'))
  await remark(sim, 'pedro', 'Thanks.', responding('pedro'))
  await remark(sim, 'sam', 'And how is it sent?', responding('sam'))
  expect(sim.posted('response').map(({ addressee, text }) => [addressee, text])).toEqual([
    ['pedro', 'It goes by mail today.'],
    ['sam', null],
  ])
})

test("the ready comment shows a decision in its reader's language, and the marker keeps it as recorded", async () => {
  const sim = await asked([CHANNEL])
  await remark(sim, 'olga', '1', { translations: [{ id: '1', question: 'How is it sent?', text: 'By mail' }] })
  expect(sim.posted('ready')).toMatchObject([
    { words: expect.stringContaining('How is it sent? → By mail'), decisions: [{ text: CHANNEL.options[0] }] },
  ])
  await remark(sim, 'olga', 'Нет, звонком', {
    answers: [{ question: 1, status: 'answered', evidence: 'звонком', decision: 'Звонком' }],
  })
  expect(sim.posted('ready')[0].words).toContain(`${CHANNEL.question} → Звонком`)
})

test('the state is moved once for each hand-over', async () => {
  const sim = simulate({ config: { projects: { DEMO: { triage: 'all', states: { ready: 'Ready' } } } } })
  sim.fields = { assignees: ['pedro'] }
  await sim.run()
  expect(sim.states).toEqual([])
  sim.fields = {}
  await sim.run(2)
  await sim.run()
  sim.loseDatabase()
  await remark(sim, 'lee', 'I moved it back.')
  expect(sim.states).toEqual(['Ready'])
})

const WEEKEND = [...CLEAR.acceptance, 'No reminder goes out at the weekend.']
test.each([
  ['thanks, with the goal reworded', 'ann', 'Thanks!', { goal: 'Late payers are reminded.' }, 1],
  ['a new check in their words', 'lee', 'Please skip the weekend.', { acceptance: WEEKEND }, 2],
  [
    'a new check, with evidence in another language',
    'olga',
    'Не в выходные',
    { acceptance: WEEKEND, change: 'Не в выходные' },
    2,
  ],
  ['a new check with made-up evidence', 'olga', 'Спасибо', { acceptance: WEEKEND, change: 'Не в выходные' }, 1],
  ["a passer-by's wish", 'sam', 'Please skip the weekend.', { acceptance: WEEKEND }, 1],
])('after the work is finished, %s', async (_name, author, text, reading, number) => {
  const sim = await asked([])
  runNotice(sim, 'finished', { reporter: 'ann', verdict: `${sim.comments[0].id}:`, checks: [] })
  await remark(sim, author, text, reading)
  expect(sim.posted('ready')).toMatchObject([
    { number, goal: CLEAR.goal, acceptance: number === 1 ? CLEAR.acceptance : WEEKEND },
  ])
  expect(sim.tag).toBe(number === 1 ? 'none' : 'ready')
})

const board = settingsFor(
  parseConfig({
    projects: {
      DEMO: {
        triage: 'all',
        when: { состояние: 'к работе', Type: ['Bug', 'Feature'] },
        states: { working: 'In Progress' },
      },
    },
  }),
)
function onBoard(state, types, fields) {
  const issue = draftIssue({ summary: 'Any', description: '', project: 'DEMO' }, BOT)
  const values = [
    { names: ['State', 'Состояние'], values: [state] },
    { names: ['Type'], values: types.map((type) => [type]) },
  ]
  return { ...issue, fields: values, ...fields }
}
const SPOKEN = { comments: [{ author: BOT, text: '', post: { kind: 'ready', handedOver: true } }] }

test.each([
  ['translated names', onBoard(['Ready for dev', 'К работе'], ['Epic', 'bug']), undefined],
  ['another state', onBoard(['Open'], ['Bug']), /состояние/],
  ['an empty field', onBoard(['К работе'], []), /Type/],
  ['a state that the bot set', onBoard(['In Progress'], ['Bug'], SPOKEN), undefined],
  [
    'that state, before any hand-over',
    onBoard(['In Progress'], ['Bug'], { comments: [{ author: BOT, post: { kind: 'question' } }] }),
    /состояние/,
  ],
  ['the same state, set by a person', onBoard(['In Progress'], ['Bug']), /состояние/],
  ["a person's restricted issue", onBoard(['К работе'], ['Bug'], { restricted: true, assignees: [] }), /restricted/],
  ["an agent's restricted issue", onBoard(['К работе'], ['Bug'], { restricted: true }), undefined],
])('whether to triage: %s', (_name, issue, why) => {
  expect(whyIgnored(issue, board)).toEqual(why && expect.stringMatching(why))
})

test.each([
  [{ created: 0 }, 'urgent'],
  [{ created: 0, assignees: [], ...SPOKEN }, 'urgent'],
  [{ created: 0, assignees: [], comments: [{ text: `@${BOT} is it clear?`, created: 5 }] }, 'urgent'],
  [{ created: 2, assignees: [] }, 'new'],
  [{ created: 0, assignees: [] }, 'bulk'],
])('an issue with %j is %s', (fields, urgency) => {
  expect(urgencyOf(onBoard([], [], fields), board, 86_400_001)).toBe(urgency)
})
