import type { MessagePort, Worker } from 'node:worker_threads'
import { type BirpcReturn, createBirpc } from 'birpc'
import { Fault, messageOf, UsageError } from './errors.ts'

const PING_EVERY_MS = 10_000
const MAX_MISSED_PINGS = 12

/** An error as data. A copy to another thread would lose its class, and a library's error may not be copied at all. */
interface SentError {
  message: string
  stack: string | undefined
  isUsage: boolean
  fault: Pick<Fault, 'blame' | 'transient' | 'retryAfterMs' | 'status'> | undefined
}

function toSent(error: unknown): SentError {
  return {
    message: messageOf(error),
    stack: error instanceof Error ? error.stack : undefined,
    isUsage: error instanceof UsageError,
    fault: error instanceof Fault ? { ...error } : undefined,
  }
}

function fromSent({ message, stack, isUsage, fault }: SentError): Error {
  if (fault) return new Fault(fault.blame, message, fault)
  return isUsage ? new UsageError(message) : Object.assign(new Error(message), { stack })
}

/** Offers `functions` to the thread at the other end of `port`, and returns the functions that it offers. */
export function connectThread<Theirs extends object, Ours extends object>(
  port: Worker | MessagePort,
  functions: Ours,
): BirpcReturn<Theirs, Ours> {
  return createBirpc<Theirs, Ours>(functions, {
    post: (message) => port.postMessage(message),
    on: (listener) => port.on('message', listener),
    // birpc keeps a call's error in `e`.
    serialize: (message) => (message.e ? { ...message, e: toSent(message.e) } : message),
    deserialize: (message) => (message.e ? { ...message, e: fromSent(message.e) } : message),
    // No time limit, since a call may be a whole job.
    timeout: -1,
  })
}

/**
 * Calls `onStuck` once another thread has left `ping` unanswered for two minutes, as in an endless loop. It counts
 * pings and not time, so that a pause of the whole machine is not taken for that.
 */
export function watchForSilence(ping: () => Promise<void>, onStuck: (error: Error) => void): void {
  let missed = 0
  const answered = () => {
    missed = 0
  }
  const timer = setInterval(() => {
    if (missed++ < MAX_MISSED_PINGS) return void ping().then(answered, () => {})
    clearInterval(timer)
    onStuck(new Error(`The thread has not answered for ${(PING_EVERY_MS * MAX_MISSED_PINGS) / 1000} s.`))
  }, PING_EVERY_MS).unref()
}
