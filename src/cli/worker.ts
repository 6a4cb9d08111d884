import { settingsFor } from '../app/settings.ts'
import type { Repository } from '../git/repository.ts'
import type { Tracker, Worker } from '../harness/work/worker.ts'
import { createContextReader } from '../judge/index.ts'
import { UsageError } from '../lib/errors.ts'
import { withRetries } from '../lib/retry.ts'
import { isOurs } from '../triage/index.ts'
import { createYouTrack } from '../youtrack/client.ts'
import type { Wiring } from './runner.ts'

export async function openTracker({ config, secrets }: Wiring): Promise<Tracker> {
  const youtrack = createYouTrack(config.youtrack, secrets)
  const settings = settingsFor(config, await withRetries(youtrack.me))
  return {
    youtrack,
    settings,
    redact: secrets.redact,
    readContext: createContextReader({ youtrack, seesImages: config.model.images }),
  }
}

export async function openWorker(wiring: Wiring, repository: Repository): Promise<Worker> {
  const tracker = await openTracker(wiring)
  const account = await tracker.youtrack.me()
  if (!isOurs(tracker.settings, account)) {
    throw new UsageError(
      `YOUTRACK_TOKEN belongs to ${account}, whose claims would not count. Use the bot's or the agent's token.`,
    )
  }
  return { ...wiring.runner(), ...tracker, repository }
}
