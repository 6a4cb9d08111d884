import { mkdtempSync, rmSync } from 'node:fs'
import { constants, tmpdir } from 'node:os'
import { join } from 'node:path'

const SIGNALS = ['SIGINT', 'SIGTERM'] as const

export type ScratchFolder = ReturnType<typeof scratchFolder>

/**
 * A folder that is removed however the process ends. Node skips its exit handlers on a signal, so a signal is turned
 * into an exit.
 */
export function scratchFolder() {
  const path = mkdtempSync(join(tmpdir(), 'issue-triage-demo-'))
  const exit = (signal: NodeJS.Signals) => process.exit(128 + constants.signals[signal])

  /** For a caller that handles them from now on. */
  function releaseSignals(): void {
    for (const signal of SIGNALS) process.off(signal, exit)
  }

  function remove(): void {
    rmSync(path, { recursive: true, force: true, maxRetries: 3 })
    process.off('exit', remove)
    releaseSignals()
  }

  process.on('exit', remove)
  for (const signal of SIGNALS) process.on(signal, exit)
  return { path, releaseSignals, remove }
}
