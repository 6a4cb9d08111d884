import type { Command } from 'commander'
import type { ExitCode } from '../exit-codes.ts'

/** Each file in `commands/` exports `run(...arguments, options)`, and loads only when called, to keep `--help` fast. */
type Loader = () => Promise<{ run: (...args: never[]) => Promise<ExitCode> }>

export type AddCommand = (usage: string, summary: string, example: string, load: Loader) => Command
