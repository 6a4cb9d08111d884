#!/usr/bin/env node
import { CommanderError } from 'commander'
import { Fault, UsageError } from '../lib/errors.ts'
import { EXIT } from './exit-codes.ts'
import { createProgram } from './program.ts'

// A reader such as `head` may close the pipe before all is printed. The command still does its work.
process.stdout.on('error', (error: NodeJS.ErrnoException) => {
  if (error.code !== 'EPIPE') throw error
})

try {
  await createProgram().parseAsync()
} catch (error) {
  if (error instanceof CommanderError) {
    process.exitCode = error.exitCode === 0 ? EXIT.done : EXIT.usage
  } else if (error instanceof UsageError || error instanceof Fault) {
    console.error(error.message)
    process.exitCode = error instanceof UsageError ? EXIT.usage : EXIT.failed
  } else {
    // The stack alone: a library's error may hold request headers in its other fields.
    console.error(error instanceof Error ? error.stack : error)
    process.exitCode = EXIT.failed
  }
}
