import { expect, onTestFinished, test, vi } from 'vitest'
import { watchStorage } from '../../src/store/storage-watch.ts'

const pass = (seconds) => vi.advanceTimersByTimeAsync(seconds * 1000)

/** A watch over storage whose `queue`, `tables`, `channel` and `recovery` a test breaks by naming a problem. */
function watched() {
  vi.useFakeTimers()
  const [broken, alerts] = [{}, []]
  const failIf = (part) => async () => {
    if (broken[part] === 'silent') await new Promise(() => {})
    if (broken[part]) throw new Error(broken[part])
  }
  const onRecovery = vi.fn(failIf('recovery'))
  const sendAlert = async (text) => !broken.channel && alerts.push(text) > 0
  const watch = watchStorage({ checkQueue: failIf('queue'), checkTables: failIf('tables'), sendAlert, onRecovery })
  onTestFinished(() => {
    watch.stop()
    vi.useRealTimers()
  })
  return { broken, alerts, onRecovery, isWorking: watch.isWorking }
}

test.each(['queue', 'tables'])('a lasting fault of the %s gets one alert, and one when it is over', async (part) => {
  const { broken, alerts, onRecovery, isWorking } = watched()
  expect(await isWorking()).toBe(true)
  broken[part] = 'The disk is full.'
  await pass(300)
  expect([await isWorking(), alerts]).toEqual([false, ['Triage has stopped. The disk is full.']])
  broken[part] = undefined
  await pass(300)
  expect([await isWorking(), alerts.slice(1)]).toEqual([true, ['Recovered. This no longer holds: The disk is full.']])
  expect(onRecovery).toHaveBeenCalledOnce()
})

test('a restart of a few seconds shows in the readiness, and gets no alert', async () => {
  const { broken, alerts, isWorking } = watched()
  await pass(4)
  broken.queue = 'The database is starting up.'
  await pass(4)
  expect(await isWorking()).toBe(false)
  broken.queue = undefined
  await pass(60)
  expect([await isWorking(), alerts]).toEqual([true, []])
})

test('a database that says nothing counts as a fault', async () => {
  const { broken, alerts } = watched()
  broken.queue = 'silent'
  await pass(60)
  expect(alerts).toEqual([expect.stringContaining('has not answered')])
})

test('an alert that cannot be sent, and a recovery that fails, are tried again', async () => {
  const { broken, alerts } = watched()
  Object.assign(broken, { tables: 'It is damaged.', channel: 'down', recovery: 'Not yet.' })
  await pass(60)
  broken.channel = undefined
  await pass(60)
  broken.tables = undefined
  await pass(60)
  expect(alerts).toHaveLength(1)
  broken.recovery = undefined
  await pass(2)
  expect(alerts[1]).toMatch(/^Recovered/)
})
