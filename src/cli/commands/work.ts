import { openRepository } from '../../git/repository.ts'
import { workForever, workOnce } from '../../harness/work/poll.ts'
import { EXIT, type ExitCode } from '../exit-codes.ts'
import { type AgentOptions, withWiring } from '../runner.ts'
import { openWorker } from '../worker.ts'

export const run = (options: AgentOptions & { dir: string; once?: boolean }): Promise<ExitCode> =>
  withWiring(options, async (wiring) => {
    const worker = await openWorker(wiring, await openRepository(options.dir, process.env))
    worker.model.requireKey()
    if (!worker.agent.available) worker.say(`${worker.name} is set to "available: false", so it takes no issue.`)
    if (!options.once) {
      worker.say(`${worker.name} is watching ${worker.youtrack.url} for ready issues.`)
      return workForever(worker)
    }
    const ends = await workOnce(worker)
    if (ends.includes('blocked')) return EXIT.failed
    return ends.includes('waiting') ? EXIT.waiting : EXIT.done
  })
