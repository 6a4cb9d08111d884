import { mkdtempSync, rmSync } from 'node:fs'
import { constants, tmpdir } from 'node:os'
import { join } from 'node:path'

const SIGNALS = ['SIGINT', 'SIGTERM'] as const

/** A folder that goes when the process ends. Node skips its exit handlers on a signal, so a signal becomes an exit. */
export function scratchFolder() {
  const folder = mkdtempSync(join(tmpdir(), 'issue-triage-demo-'))
  const exit = (signal: NodeJS.Signals) => process.exit(128 + constants.signals[signal])
  process.once('exit', () => rmSync(folder, { recursive: true, force: true, maxRetries: 3 }))
  for (const signal of SIGNALS) process.on(signal, exit)
  return {
    folder,
    /** For a caller that handles them from now on. */
    leaveSignals(): void {
      for (const signal of SIGNALS) process.off(signal, exit)
    },
  }
}
