import ms from 'ms'
import type { Worked } from './work-issue.ts'

/** This many failures in a row mean that the fault is not the issue's. */
const IN_A_ROW = 2
const PAUSE_MS = { first: ms('5m'), most: ms('1h') }

/** Keeps a worker from spending the whole queue on a fault of its agent, its machine or the model. */
export class BackOff {
  #idleFailures = 0
  #outages = 0
  #outageStarted = 0
  #pauseMs = PAUSE_MS.first

  note({ end, failure }: Worked): void {
    if (failure === 'idle') this.#idleFailures++
    else if (failure === 'outage') {
      if (this.#outages++ === 0) this.#outageStarted = Date.now()
    } else if (failure === undefined) {
      this.#outages = 0
      // An issue that waits for people has not shown that the agent works.
      if (end === 'waiting') return
      this.#idleFailures = 0
      this.#pauseMs = PAUSE_MS.first
    }
  }

  get mustPause(): boolean {
    return this.#idleFailures >= IN_A_ROW
  }

  /** How many issues may run at once. After a failure, a single issue shows whether the fault lasts. */
  slots(parallel: number): number {
    if (this.mustPause) return 0
    return this.#idleFailures > 0 ? 1 : parallel
  }

  /** In an outage, the claimed issues are tried again, and no more are claimed. It expires, in case it is theirs alone. */
  mayClaim(): boolean {
    if (Date.now() - this.#outageStarted > PAUSE_MS.first) this.#outages = 0
    return this.#outages < IN_A_ROW
  }

  /** Returns how long to pause. One more failure after that brings a pause twice as long. */
  startPause(): number {
    const pauseMs = this.#pauseMs
    this.#pauseMs = Math.min(pauseMs * 2, PAUSE_MS.most)
    this.#idleFailures = IN_A_ROW - 1
    return pauseMs
  }
}
