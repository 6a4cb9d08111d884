import type { MessagePort, Worker } from 'node:worker_threads'
import { type BirpcReturn, createBirpc } from 'birpc'
import { Fault, messageOf, UsageError } from './errors.ts'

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
