import { setTimeout as sleep } from 'node:timers/promises'
import { expect, test } from 'vitest'
import { readMarker } from '../../src/youtrack/comments/marker.ts'
import { CHANNEL, CLEAR, DESCRIPTION, FEES, REGULARS } from '../support/points.ts'
import { startWorld, until } from '../support/world.ts'

const kinds = (issue) => issue.comments().map(({ text }) => readMarker(text).kind)

test('only unresolved issues of the bot or an agent are triaged, and never a helpdesk', async () => {
  const config = {
    agents: { coder: { login: 'coder-bot' } },
    projects: { old: { triage: 'off' }, ALL: { triage: 'all' } },
  }
  const world = await startWorld({ config })
  world.tracker.project('HELP', { helpdesk: true })
  const ignored = [
    { assignee: 'pedro' },
    { assignee: null },
    { resolved: true },
    { draft: true },
    { project: 'HELP' },
    { project: 'OLD' },
  ]
  const issues = ignored.map((fields) => world.issue(fields))
  const [shared, own] = [
    world.issue({ assignee: ['pedro', 'coder-bot'] }),
    world.issue({ project: 'ALL', assignee: 'pedro' }),
  ]
  for (const issue of [...issues, shared, own]) await issue.ping()
  for (const issue of issues) await issue.becomes('ignored')
  for (const issue of [shared, own]) await issue.becomes('ready')
  expect(world.model.calls).toHaveLength(2)
  expect([kinds(shared), kinds(own), own.state.tags]).toEqual([['ready'], [], ['triage: ready']])

  shared.edit({ resolved: true })
  await until(() => shared.state.tags.length === 0)
})

test('every spelling of an id, before and after a move, is one issue and one call', async () => {
  const world = await startWorld()
  const issue = world.issue({ points: [CHANNEL] })
  const ids = [issue.id, issue.id.toLowerCase(), issue.state.id]
  await Promise.all([...ids, ...ids].map(world.ping))
  await issue.posted('question')
  world.tracker.move(issue.state, 'OPS')
  await world.ping(issue.id)
  await world.quiet()
  expect([issue.calls.length, kinds(issue)]).toEqual([1, ['question']])
  for (const id of [...ids, 'ops-1'])
    expect(await (await world.request(`/issues/${id}`)).json()).toMatchObject({ issueId: 'OPS-1', status: 'waiting' })
})

test('other bots, a copied marker and a restart cost no call', async () => {
  const world = await startWorld({ config: { ignoreAuthors: ['CI-Bot'] } })
  const [issue, other] = [world.issue(), world.issue({ points: [CHANNEL] })]
  await issue.ping()
  const ready = await issue.posted('ready')
  issue.say('ci-bot', 'Build 12 passed.')
  world.tracker.attach(issue.state, 'build.log', 'text/plain', 'ok', { author: 'ci-bot' })
  await world.serve()
  await issue.ping()
  other.say('pedro', ready.text)
  await world.quiet()
  expect([issue.calls.length, (await other.status()).status]).toEqual([1, 'waiting'])
  expect(other.calls[0].text).not.toContain('issue-triage:v1')
})

test('an infeasible issue goes to the lead, and is judged again when the team changes', async () => {
  const world = await startWorld({ config: { projects: { DEMO: { lead: 'olga' } }, timing: { sweep: '200ms' } } })
  const issue = world.issue()
  const obstacle = 'В команде никто не умеет делать приложения для телефонов.'
  issue.reply = ({ text }) =>
    text.includes('builds apps') ? CLEAR : { ...CLEAR, feasible: false, obstacle, questions: [FEES] }
  await issue.ping()
  expect((await issue.posted('blocked')).text).toMatch(new RegExp(`^@olga, .*> ${obstacle}`, 's'))
  world.tracker.project('DEMO', { description: 'Kim builds apps.' })
  await issue.posted('ready')
  expect([kinds(issue), issue.calls.length]).toEqual([['superseded', 'ready'], 2])
})

test('with no agent available the issue is blocked without a call, until a restart brings one', async () => {
  const world = await startWorld({ config: { agents: { coder: { projects: ['OPS'] } } } })
  const issue = world.issue()
  await issue.ping()
  await issue.becomes('blocked')
  expect([issue.calls.length, issue.state.tags]).toEqual([0, ['triage: blocked']])
  await world.serve({ agents: { coder: {} } })
  await issue.posted('ready')
})

test('a ready comment is confirmed in place, and superseded by a new question', async () => {
  const world = await startWorld()
  const issue = world.issue()
  await issue.ping()
  await issue.posted('ready')
  issue.say('pedro', 'Thanks.')
  await world.quiet()
  expect(kinds(issue)).toEqual(['ready'])
  expect(issue.calls[1].text).toContain(
    `<ready/>\n<comment by="pedro">Thanks.</comment>\n\n<last>\nGoal: ${CLEAR.goal}`,
  )

  issue.points = [FEES]
  issue.edit({ description: `${DESCRIPTION} Late payers owe more.` })
  await issue.posted('question')
  await issue.becomes('waiting')
  expect([kinds(issue), issue.state.tags]).toEqual([['superseded', 'question'], ['triage: waiting']])
})

test('a burst of edits costs one call, and an edit during the call discards its result', async () => {
  const world = await startWorld({ config: { timing: { settle: '400ms' } } })
  const issue = world.issue()
  issue.reply = () => {
    if (issue.calls.length > 1) return CLEAR
    issue.edit({ description: `${DESCRIPTION} By mail.` })
    return { ...CLEAR, questions: [CHANNEL] }
  }
  for (const word of ['one', 'two', 'three']) {
    issue.edit({ description: `${DESCRIPTION} Draft ${word}.` })
    await sleep(20)
  }
  await issue.posted('ready')
  expect(issue.calls.map(({ text }) => text.match(/Draft \w+|By mail/)[0])).toEqual(['Draft three', 'By mail'])
  expect(kinds(issue)).toEqual(['ready'])
})

test('past the limit the lead is called in; recheck allows more, and ready overrules until the next change', async () => {
  const world = await startWorld({ config: { questions: { max: 1 } } })
  const issue = world.issue({ points: [CHANNEL, REGULARS] })
  await issue.ping()
  await issue.posted('question')
  issue.say('olga', '1')
  expect((await issue.posted('blocked')).text).toMatch(/^@lee, I have reached my limit/)
  issue.say('lee', '@triage-bot recheck')
  await issue.posted('question', 2)

  issue.say('mallory', '@triage-bot ready')
  await world.quiet()
  expect((await issue.status()).status).toBe('waiting')
  const { length: calls } = issue.calls
  issue.say('lee', '@triage-bot ready')
  expect((await issue.posted('ready')).text).toMatch(
    new RegExp(`on the word of lee.*Assumed.*${REGULARS.options[0]}`, 's'),
  )
  expect(issue.calls).toHaveLength(calls)

  issue.points = [FEES]
  issue.edit({ description: `${DESCRIPTION} Late payers owe more.` })
  await issue.posted('blocked')
  expect(issue.comments('ready')).toEqual([])
})

test('an answer typed just before `ready` is a decision, not an assumption', async () => {
  const world = await startWorld()
  const issue = world.issue({ points: [CHANNEL] })
  await issue.ping()
  await issue.posted('question')
  issue.answer(CHANNEL, 'olga', 'на телефон')
  issue.say('olga', '@triage-bot ready')
  expect(readMarker((await issue.posted('ready')).text)).toMatchObject({
    decisions: [{ text: CHANNEL.options[1] }],
    assumptions: [],
  })
})

test('stop silences the bot until resume', async () => {
  const world = await startWorld()
  const issue = world.issue({ points: [CHANNEL] })
  await issue.ping()
  await issue.posted('question')
  issue.say('ann', '@triage-bot stop')
  await issue.becomes('paused')
  issue.answer(CHANNEL, 'olga', 'на телефон')
  await world.quiet()
  expect([issue.calls.length, issue.state.tags]).toEqual([1, []])
  issue.say('ann', '@triage-bot resume')
  await issue.posted('ready')
})
