import { setTimeout as sleep } from 'node:timers/promises'

/** The jobs get the time from here, so that a test can pass days in no time. */
export interface Clock {
  now(): number
  sleep(ms: number, signal?: AbortSignal): Promise<void>
}

export const systemClock: Clock = {
  now: () => Date.now(),
  sleep: (ms, signal) => sleep(ms, undefined, { signal }),
}
