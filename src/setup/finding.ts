import { Fault, UsageError } from '../lib/errors.ts'

/** One line of `doctor`'s report. Only `fail` means that the service cannot do its job. */
export interface Finding {
  level: 'ok' | 'warn' | 'fail' | 'unchecked'
  text: string
}

export const ok = (text: string): Finding => ({ level: 'ok', text })
export const warn = (text: string): Finding => ({ level: 'warn', text })
export const fail = (text: string): Finding => ({ level: 'fail', text })
export const unchecked = (text: string): Finding => ({ level: 'unchecked', text })

/** The message of an error that names its own remedy. Any other error is a bug, and is thrown on. */
export function remedyIn(error: unknown): string {
  if (error instanceof Fault || error instanceof UsageError) return error.message
  throw error
}

type Found = Finding | Finding[]

/** Runs a check, so that what it throws becomes a finding and the other checks go on. */
export async function attempt(check: () => Found | Promise<Found>, onError = fail): Promise<Finding[]> {
  try {
    return [await check()].flat()
  } catch (error) {
    return [onError(remedyIn(error))]
  }
}

/** Text from a server must not start a line of its own, or steer the terminal. */
export const oneLine = (text: string): string => text.replace(/[\p{Cc}\p{Zl}\p{Zp}\p{Bidi_Control}]+/gu, ' ').trim()
