import { afterEach, beforeEach, expect, test, vi } from 'vitest'
import { CHANNEL } from '../support/points.ts'
import { startWorld } from '../support/world.ts'

// 1 January 2027 is a Friday. Only the date is moved; a webhook stands in for the timer that would fire.
const january = (day, hour) => new Date(2027, 0, day, hour)
beforeEach(() => vi.useFakeTimers({ toFake: ['Date'], now: january(1, 12), shouldAdvanceTime: true }))
afterEach(() => vi.useRealTimers())

async function noticesOn(day, world, issue) {
  vi.setSystemTime(january(day, 13))
  await issue.ping()
  await world.quiet()
  return issue.comments('notice').map(({ text }) => text.split(',')[0])
}

test('the timer alone brings the reminder, across a restart', async () => {
  const world = await startWorld({ config: { timing: { remindAfter: '700ms' } } })
  const issue = world.issue({ points: [CHANNEL] })
  await issue.ping()
  await issue.becomes('waiting')
  world.webhooks = false
  await world.serve()
  expect((await issue.posted('notice', 2)).text).toMatch(/^@lee, this issue is still waiting for olga/)
})

test('the lead is told once of an issue that stays failed', async () => {
  const world = await startWorld({ config: { model: { maxInputTokens: 10 } } })
  const issue = world.issue()
  await issue.ping()
  await issue.becomes('failed')
  expect(await noticesOn(4, world, issue)).toEqual([])
  expect(await noticesOn(6, world, issue)).toEqual(['@lee'])
  issue.say('ann', 'Any news?')
  expect(await noticesOn(20, world, issue)).toEqual(['@lee'])
})
