import ms from 'ms'
import type { Config } from '../config/schema.ts'
import { type Finding, fail, ok, unchecked, warn } from './finding.ts'
import type { Sample, Survey } from './survey.ts'

/** A search of the last hour must not find this age, even if the clocks disagree. */
const TOO_OLD_MS = ms('3h')
const REMEDY = "Try it in YouTrack's search box, and set youtrack.sweepQuery in the server's language."

/** A bad query is refused, finds nothing, or finds everything. `issues` are some that the bot is known to see. */
export async function checkSweep({ youtrack, timing }: Config, survey: Survey, issues: Sample[]): Promise<Finding> {
  if (timing.sweep === null) return warn('The sweep is off, so a lost webhook stays lost. Set timing.sweep to 5m.')
  const queryFor = (hours: number) => youtrack.sweepQuery.replaceAll('HOURS', String(hours))
  const isOld = ({ updated }: Sample) => updated < Date.now() - TOO_OLD_MS

  const stale = (await survey.sample(queryFor(1))).find(isOld)
  if (stale)
    return fail(`The sweep's query "${queryFor(1)}" does not filter: it found the older ${stale.key}. ${REMEDY}`)
  if (issues.length === 0) return unchecked("Whether the sweep's query finds issues: the bot sees none yet.")

  const oldest = Math.min(...issues.map(({ updated }) => updated))
  const wide = queryFor(Math.ceil((Date.now() - oldest + TOO_OLD_MS) / ms('1h')))
  if ((await survey.sample(wide)).length === 0) return fail(`The sweep's query "${wide}" finds nothing. ${REMEDY}`)
  return issues.some(isOld)
    ? ok("The sweep's query finds changed issues, and leaves older ones out.")
    : unchecked("Whether the sweep's query leaves old issues out: it finds issues, but all are recent.")
}
