/** A mistake in the command line, the config or an input file. The message names the fix; the exit code is 2. */
export class UsageError extends Error {}

/** What a fault is blamed on. Issues that fail for a shared cause share one alert. */
export type Cause = 'youtrack' | 'model' | 'vault' | 'database' | 'budget' | 'issue' | 'program'

interface FaultDetails {
  /** A transient fault is worth retrying at once; any other needs time or a person. */
  transient?: boolean
  retryAfterMs?: number | undefined
  status?: number | undefined
}

/**
 * Something outside the program went wrong. The message names it and the remedy. It never carries the library's own
 * error, since those hold request headers.
 */
export class Fault extends Error {
  readonly blame: Cause
  readonly transient: boolean
  readonly retryAfterMs: number | undefined
  readonly status: number | undefined

  constructor(blame: Cause, message: string, { transient = false, retryAfterMs, status }: FaultDetails = {}) {
    super(message)
    this.blame = blame
    this.transient = transient
    this.retryAfterMs = retryAfterMs
    this.status = status
  }
}

export const messageOf = (error: unknown): string => (error instanceof Error ? error.message : String(error))

/** Reads a `Retry-After` header, which holds seconds or an HTTP date. */
export function parseRetryAfter(header: unknown): number | undefined {
  if (typeof header !== 'string' || !header.trim()) return undefined
  const waitMs = Number.isNaN(Number(header)) ? Date.parse(header) - Date.now() : Number(header) * 1000
  return Number.isFinite(waitMs) ? Math.max(0, waitMs) : undefined
}
