// What a worker says about a run. These values are stored in markers, so a field may be added, with a default, but
// never renamed or removed.
import { z } from 'zod'

const text = z.string()

const aboutRun = { kind: z.literal('notice'), key: text, language: text, agent: text, branch: text }
/** `verdict` names the `ready` comment and the `recheck` that the run worked to. */
const aboutEnd = { ...aboutRun, reporter: text.nullable(), verdict: text }

export const RunNotice = z.discriminatedUnion('about', [
  /** `worker` names a checkout. */
  z.object({ ...aboutRun, about: z.literal('claimed'), run: z.number(), worker: text }),
  z.object({ ...aboutEnd, about: z.literal('finished'), checks: z.array(text) }),
  z.object({ ...aboutEnd, about: z.literal('stopped'), blocker: text }),
])

export type RunNotice = z.infer<typeof RunNotice>
