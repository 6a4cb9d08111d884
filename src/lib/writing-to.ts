import { messageOf, UsageError } from './errors.ts'

/** Gives a function that runs a write to `folder`, and names the remedy if it fails. */
export const writingTo =
  (folder: string, remedy: string) =>
  (write: () => void): void => {
    try {
      write()
    } catch (error) {
      throw new UsageError(`Cannot write to ${folder}: ${messageOf(error)}. ${remedy}`)
    }
  }
