import type { Piscina } from 'piscina'
import { packageFile } from './files.ts'

const IDLE_MS = 10_000
const HEAP_MB = 512

/**
 * Calls the default export of `dist/<file>` in a thread, so that slow work holds up no other job. The thread
 * starts at the first call and ends when idle, which gives its memory back.
 */
export function inThread<Input, Output>(file: string): (input: Input, signal?: AbortSignal) => Promise<Output> {
  let pool: Promise<Piscina<Input, Output>> | undefined
  return async (input, signal) => {
    pool ??= import('piscina').then(
      ({ Piscina }) =>
        new Piscina({
          filename: packageFile(`dist/${file}`),
          minThreads: 0,
          maxThreads: 1,
          idleTimeout: IDLE_MS,
          resourceLimits: { maxYoungGenerationSizeMb: 2, maxOldGenerationSizeMb: HEAP_MB },
        }),
    )
    return (await pool).run(input, { signal: signal ?? null })
  }
}
