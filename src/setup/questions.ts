import { UsageError } from '../lib/errors.ts'

/** Puts a question to the person at the terminal. */
export type Prompter = (question: string) => Promise<string>

export interface Question {
  flag: string
  /** The flag's value. */
  given: string | undefined
  text: string
  fallback?: string | undefined
  /** What is wrong with an answer, if anything. */
  mistake: (answer: string) => string | undefined
}

export type Ask = (question: Question) => Promise<string>

/** Takes each answer from its flag, else from the terminal if there is a `prompter`, else from its default. */
export function createAsk(prompter?: Prompter): Ask {
  return async ({ flag, given, text, fallback, mistake }) => {
    if (given !== undefined || !prompter) {
      const value = (given ?? fallback)?.trim()
      if (!value) throw new UsageError(`Give ${flag}: ${text}.`)
      if (mistake(value)) throw new UsageError(`${flag}: ${mistake(value)}`)
      return value
    }
    for (let hint = ''; ; ) {
      const value = (await prompter(`${hint}${text}${fallback ? ` [${fallback}]` : ''}: `)).trim() || fallback
      if (value && !mistake(value)) return value
      hint = `  ${value ? mistake(value) : 'this one has no default'}\n`
    }
  }
}
