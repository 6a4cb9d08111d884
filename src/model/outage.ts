// A circuit breaker: while the model's API is down, one call at a time probes it, and the rest are not sent.
import { setTimeout as sleep } from 'node:timers/promises'
import { Fault } from '../lib/errors.ts'

/** One request that keeps failing may be at fault itself, and must not hold up the others. */
const FAILED_REQUESTS_TO_PAUSE = 3
const FIRST_PAUSE_MS = 1000
const LONGEST_PAUSE_MS = 30_000
/** A call waits this long for a probe under way, about the time of a sound reply, before it gives up its turn. */
const PROBE_WAIT_MS = 10_000

/** The call was not sent. It is worth trying again after `retryAfterMs`, with no further back-off. */
export class ModelIsDown extends Fault {
  constructor({ message, status }: Fault, retryAfterMs: number) {
    super('model', `${message} Calls wait until it is back.`, { status, transient: true, retryAfterMs })
  }
}

/** A rate limit or a refusal is no outage: the server is there, and bills nothing for it. */
export function isOutage(error: unknown): error is Fault {
  if (!(error instanceof Fault && error.transient)) return false
  return error.status === undefined || error.status === 408 || error.status >= 500
}

export type Breaker = ReturnType<typeof createBreaker>

export function createBreaker() {
  /** The requests that have failed since the server last answered. */
  const failed = new Set<string>()
  let outage: { fault: Fault; pauseMs: number; probeAt: number } | undefined
  let probe: Promise<unknown> | undefined

  function pause(fault: Fault, pauseMs: number): void {
    // The system clock may be put back, which would lengthen the pause.
    outage = { fault, pauseMs, probeAt: performance.now() + pauseMs }
  }

  return {
    isDown: (): boolean => outage !== undefined,

    noteAnswer(): void {
      failed.clear()
      outage = undefined
    },

    /** `requestKey` is the same for each try of one request. */
    noteFailure(requestKey: string, fault: Fault): void {
      if (outage) pause(fault, outage.pauseMs)
      else if (failed.add(requestKey).size >= FAILED_REQUESTS_TO_PAUSE) pause(fault, FIRST_PAUSE_MS)
    },

    /** Makes the call, or throws `ModelIsDown`. The call itself notes how the server did. */
    async guard<Result>(call: () => Promise<Result>, signal?: AbortSignal): Promise<Result> {
      if (outage && probe) {
        const timeUp = sleep(PROBE_WAIT_MS, undefined, { signal, ref: false }).catch(() => {})
        await Promise.race([probe, timeUp])
      }
      if (!outage) return call()
      const waitMs = outage.probeAt - performance.now()
      if (probe || waitMs > 0) throw new ModelIsDown(outage.fault, Math.max(Math.ceil(waitMs), FIRST_PAUSE_MS))

      outage.pauseMs = Math.min(2 * outage.pauseMs, LONGEST_PAUSE_MS)
      const result = call().finally(() => {
        probe = undefined
      })
      probe = result.catch(() => {})
      return result
    },
  }
}
