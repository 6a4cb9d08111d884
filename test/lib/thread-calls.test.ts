import { MessageChannel } from 'node:worker_threads'
import { expect, onTestFinished, test, vi } from 'vitest'
import { Fault, UsageError } from '../../src/lib/errors.ts'
import { connectThread, watchForSilence } from '../../src/lib/thread-calls.ts'

test.each([
  [new Fault('database', 'The disk is full.', { transient: true, retryAfterMs: 5, status: 507 })],
  [new UsageError('Set YOUTRACK_TOKEN.')],
])('an error keeps its kind on the way to another thread: %s', async (error) => {
  expect(await sentThrough(error)).toStrictEqual(error)
})

test("a library's error keeps its message and stack, and nothing else", async () => {
  const error = Object.assign(new Error('It broke.'), { headers: { authorization: 'a token' }, retry: () => {} })
  const sent = await sentThrough(error)
  expect([sent.message, sent.stack, sent.headers]).toEqual([error.message, error.stack, undefined])
})

function sentThrough(error) {
  const { port1, port2 } = new MessageChannel()
  onTestFinished(() => port1.close())
  connectThread(port1, { fail: () => Promise.reject(error) })
  return connectThread(port2, {})
    .fail()
    .catch((sent) => sent)
}

test('a thread is stuck after two minutes of silence, and not before', async () => {
  vi.useFakeTimers()
  onTestFinished(() => void vi.useRealTimers())
  const [ping, onStuck] = [vi.fn(async () => {}), vi.fn()]
  watchForSilence(ping, onStuck)
  await vi.advanceTimersByTimeAsync(600_000)
  ping.mockImplementation(() => new Promise(() => {}))
  await vi.advanceTimersByTimeAsync(115_000)
  expect(onStuck).not.toHaveBeenCalled()
  await vi.advanceTimersByTimeAsync(600_000)
  expect(onStuck).toHaveBeenCalledOnce()
})
