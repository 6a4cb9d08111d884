import { existsSync } from 'node:fs'
import { basename, join } from 'node:path'
import { writeWhole } from '../../harness/plan/folder.ts'
import { partialPlansIn, type Trial, tryPlan } from '../../harness/run/batch.ts'
import { REPORT_TITLE, renderReport } from '../../harness/run/batch-report.ts'
import { RESULTS_FILE, readEarlierResults } from '../../harness/run/batch-results.ts'
import { UsageError } from '../../lib/errors.ts'
import { packageFile, readText } from '../../lib/files.ts'
import { EXIT, type ExitCode } from '../exit-codes.ts'
import { type AgentOptions, withWiring } from '../runner.ts'

export const run = (
  folder: string | undefined,
  options: AgentOptions & { out: string; standIn?: boolean; compare?: string },
): Promise<ExitCode> =>
  withWiring(options, async (wiring) => {
    const runner = wiring.runner()
    const entries = partialPlansIn(folder ?? packageFile('examples/plans'))
    const file = join(options.out, RESULTS_FILE)
    if (existsSync(file) && !readText(file).startsWith(REPORT_TITLE)) {
      throw new UsageError(`${file} exists and is not an earlier report. Name another folder with --out.`)
    }
    // Read first: a mistake then costs no run, and the earlier report may be the one that this run replaces.
    const earlier = options.compare === undefined ? undefined : readEarlierResults(options.compare)
    runner.model.requireKey()

    const trials: Trial[] = []
    for (const entry of entries) {
      runner.say(`${entry.slug}:`)
      trials.push(await tryPlan(runner, entry, options.out))
    }
    const model = wiring.config.model.name
    const executor = runner.agent.command ? basename(runner.agent.command[0] ?? '') : 'the same model'
    const report = renderReport(trials, { model, executor, standIn: Boolean(options.standIn), earlier })
    writeWhole(file, report)
    console.log(`\n${report}\nWrote ${file}`)
    return trials.every(({ outcome }) => outcome.end === 'done') ? EXIT.done : EXIT.failed
  })
