import { stripVTControlCharacters } from 'node:util'
import { vi } from 'vitest'
import { createProgram } from '../../src/cli/program.ts'
import { Fault, UsageError } from '../../src/lib/errors.ts'

/** Runs a command line in this process, with only these variables. That saves the second that a start costs. */
export async function runInProcess(args, env = {}) {
  const lines = []
  const log = vi.spyOn(console, 'log').mockImplementation((line) => lines.push(line))
  const before = process.env
  process.env = { PATH: before.PATH, ...env }
  try {
    await createProgram().parseAsync(args, { from: 'user' })
    return { exitCode: process.exitCode, all: stripVTControlCharacters(lines.join('\n')) }
  } catch (error) {
    if (!(error instanceof UsageError || error instanceof Fault)) throw error
    return { exitCode: error instanceof UsageError ? 2 : 1, all: error.message }
  } finally {
    process.env = before
    process.exitCode = undefined
    log.mockRestore()
  }
}
