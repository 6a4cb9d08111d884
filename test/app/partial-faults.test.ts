import { expect, test } from 'vitest'
import { retryNow } from '../../src/jobs/wake.ts'
import { readMarker } from '../../src/youtrack/comments/marker.ts'
import { CHANNEL, CLEAR } from '../support/points.ts'
import { startWorld, until } from '../support/world.ts'

const status = (code) => ({ raw: { status: code, body: { error: { message: 'No' } } } })

/** Tries again at once, so that no test waits out the back-off. */
async function tryTimes(count, world, issue) {
  for (let tries = 0; tries < count; tries++) {
    await retryNow(world.service.store, [issue.state])
    await world.quiet()
  }
}

test.each([
  ['transient', 503, { decisions: [{ text: CHANNEL.options[1] }], assumptions: [] }],
  ['lasting', 400, { decisions: [], assumptions: [{ text: null }] }],
])(
  'a %s model fault never turns an answer before `ready` into the opposite assumption',
  async (_name, code, expected) => {
    const world = await startWorld()
    const issue = world.issue({ points: [CHANNEL] })
    await issue.ping()
    await issue.becomes('waiting')
    issue.reply = (call) => (issue.calls.length === 2 ? status(code) : issue.judgement(call))
    issue.answer(CHANNEL, 'olga', 'на телефон')
    issue.say('olga', '@triage-bot ready')
    expect(readMarker((await issue.posted('ready')).text)).toMatchObject(expected)
  },
)

test('a repair that drops the question of a malformed reply fails the run', async () => {
  const world = await startWorld()
  const issue = world.issue()
  issue.reply = () => ({ ...CLEAR, questions: issue.calls.length === 1 ? [{ ...CHANNEL, risk: 72.5 }] : [] })
  await issue.ping()
  await issue.becomes('failed')
  expect(issue.comments()).toEqual([])
})

test("an outage of the model uses up no issue's calls", async () => {
  const world = await startWorld({ config: { budget: { callsPerIssue: 2 } } })
  const issue = world.issue()
  issue.reply = () => status(504)
  await tryTimes(5, world, issue)
  expect(world.alerts).toEqual([expect.stringContaining('504')])
  issue.reply = () => CLEAR
  await tryTimes(1, world, issue)
  await issue.becomes('ready')
})

test('a file that YouTrack never manages to send ends up as unread', async () => {
  const world = await startWorld()
  const issue = world.issue()
  world.tracker.fault = ({ path }) => path.includes('/files/') && { status: 500 }
  world.tracker.attach(issue.state, 'broken.txt', 'text/plain', 'text')
  await tryTimes(5, world, issue)
  expect((await issue.posted('ready')).text).toContain('broken.txt')
  expect(world.alerts).toEqual([])
})

test('a comment that may not be edited fails the issue, and takes the ready tag off', async () => {
  const world = await startWorld()
  const issue = world.issue()
  await issue.ping()
  await issue.becomes('ready')
  world.tracker.fault = ({ method, path }) => method === 'POST' && path.includes('/comments/') && { status: 403 }
  issue.points = [CHANNEL]
  issue.say('ann', 'One more thing.')
  await until(() => world.alerts[0])
  expect([issue.state.tags, issue.comments('question')]).toEqual([['triage: failed'], []])
})

test('a sweep that is refused is one alert, and one more when it works again', async () => {
  const world = await startWorld({ config: { timing: { sweep: '50ms' } } })
  world.tracker.fault = ({ path }) => path.endsWith('/issues') && { status: 400 }
  await until(() => world.log.filter(({ msg }) => msg.includes('sweep failed')).length > 2)
  expect(world.alerts).toEqual([expect.stringContaining('sweepQuery')])
  world.tracker.fault = undefined
  expect(await until(() => world.alerts[1])).toContain('Recovered')
})
