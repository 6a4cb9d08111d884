import type { Question } from '../plan/decisions.ts'
import type { Plan } from '../plan/folder.ts'
import type { ProcessOptions } from './process.ts'

export interface Assignment {
  /** All that the executor is told. */
  prompt: string
  plan: Plan
  process: ProcessOptions
}

export interface Attempt {
  output: string
  /** Why the run cannot go on. */
  blocker?: string | undefined
  /** Choices that it leaves to a person. */
  questions?: Question[]
  /** Paths that it was not let write. */
  refused?: string[]
}

export type Executor = (assignment: Assignment) => Promise<Attempt>
