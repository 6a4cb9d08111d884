import { expect, onTestFinished, test, vi } from 'vitest'
import { ModelIsDown } from '../../src/model/outage.ts'
import { completion, GOOD, refusal, startClient } from './client-rig.ts'

/** A call that runs to its output limit costs ten cents. */
const TEN_CENTS = { maxOutputTokens: 4000, price: { input: 0, output: 25 } }
const ISSUES = Array.from({ length: 16 }, (_, index) => `Issue ${index}`)
const faultsOfAll = (rig) => Promise.all(ISSUES.map((issue) => rig.faultOf(issue)))

/** Returns the way to move the clock on. Timers still run in real time. */
function stopClock() {
  let now = performance.now()
  const spy = vi.spyOn(performance, 'now').mockImplementation(() => now)
  onTestFinished(() => spy.mockRestore())
  return (ms) => {
    now += ms
  }
}

test.each([
  ['504', refusal(504), 0.1],
  ['503', refusal(503), 0],
  ['an error inside a 200', refusal(200, { code: 502 }), 0],
  ['dropped connections', 'drop', 0.1],
])('in an outage of %s, one call probes, and the budget is kept', async (_, answer, usd) => {
  const pass = stopClock()
  const rig = await startClient(TEN_CENTS, () => answer)
  await faultsOfAll(rig)
  const pauses = []
  for (let probes = 0; probes < 7; probes++) {
    const waiting = await rig.faultOf('A new issue')
    expect(waiting).toBeInstanceOf(ModelIsDown)
    expect(waiting).toMatchObject({ blame: 'model', transient: true })
    expect([rig.requests.length, rig.reserved.length]).toEqual([16 + probes, 16 + probes])
    pauses.push(Math.round(waiting.retryAfterMs / 1000))
    pass(waiting.retryAfterMs + 1)
    await faultsOfAll(rig)
  }
  expect(pauses).toEqual([1, 2, 4, 8, 16, 30, 30])
  expect(rig.spent()).toBeCloseTo(usd, 9)
  expect(rig.charges.filter(({ ran }) => ran)).toEqual([])

  rig.answer = () => completion()
  pass(30_001)
  expect(await Promise.all(ISSUES.map((issue) => rig.ask(issue)))).toEqual(ISSUES.map(() => ({ reply: GOOD })))
})

test('a server that fails every other call is booked at the worst case once', async () => {
  const rig = await startClient(TEN_CENTS, (_, number) => (number % 2 ? refusal(504) : completion()))
  for (const issue of ISSUES) await rig.ask(issue).catch(() => {})
  expect(rig.charges.filter(({ ran }) => !ran).map(({ usd }) => usd)).toEqual([0.1, 0, 0, 0, 0, 0, 0, 0])
})

test('time-outs count at the worst case until they are an outage, and then at their input', async () => {
  const rig = await startClient({ ...TEN_CENTS, price: { input: 1, output: 25 }, timeout: '100ms' }, () => 'hang')
  await faultsOfAll(rig)
  expect(rig.charges.filter(({ usd }) => usd > 0.1)).toHaveLength(3)
  expect(rig.charges.filter(({ usd }) => usd > 0 && usd < 0.001)).toHaveLength(13)
})

test('neither one request that keeps failing nor a rate limit holds up the others', async () => {
  const rig = await startClient({}, () => refusal(500))
  for (let tries = 0; tries < 5; tries++) expect(await rig.faultOf()).not.toBeInstanceOf(ModelIsDown)
  rig.answer = () => refusal(429)
  await faultsOfAll(rig)
  rig.answer = () => completion()
  expect(await rig.ask()).toEqual({ reply: GOOD })
})

test('a probe that the budget refuses, or that is stopped, leaves the turn to another call', async () => {
  const pass = stopClock()
  const rig = await startClient({}, () => refusal(502))
  await faultsOfAll(rig)
  pass(1001)
  const spent = new Error('The budget is spent.')
  expect(await rig.faultOf('One', {}, { meter: () => Promise.reject(spent) })).toBe(spent)
  expect(await rig.faultOf('Two', {}, { signal: AbortSignal.abort() })).not.toBeInstanceOf(ModelIsDown)
  rig.answer = () => completion()
  expect(await rig.ask()).toEqual({ reply: GOOD })
})
