import type { Piscina } from 'piscina'
import { packageFile } from '../lib/files.ts'
import type * as tasks from './tasks.ts'

type Tasks = typeof tasks

/** Runs the functions of tasks.ts in one thread, one at a time. An idle thread keeps no process alive. */
export class SearchThread {
  readonly #idleMs: number | undefined
  #pool: Promise<Piscina> | undefined

  /** Without `idleMs` the thread stays until it is closed, since its indexes take long to build. */
  constructor({ idleMs }: { idleMs?: number } = {}) {
    this.#idleMs = idleMs
  }

  async run<Name extends keyof Tasks>(name: Name, input: Parameters<Tasks[Name]>[0]) {
    this.#pool ??= import('piscina').then(
      ({ Piscina }) =>
        new Piscina({
          filename: packageFile('dist/code/tasks.js'),
          minThreads: 0,
          maxThreads: 1,
          idleTimeout: this.#idleMs ?? Number.POSITIVE_INFINITY,
          resourceLimits: { maxYoungGenerationSizeMb: 8, maxOldGenerationSizeMb: 512 },
        }),
    )
    return (await (await this.#pool).run(input, { name })) as Awaited<ReturnType<Tasks[Name]>>
  }

  async close(): Promise<void> {
    await (await this.#pool)?.destroy()
  }
}
