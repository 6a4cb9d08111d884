import { UsageError } from '../errors.ts'
import { patiently } from '../retry.ts'
import type { Repository } from '../run/git.ts'
import { createGatherer } from '../service/material.ts'
import { settingsFor } from '../service/settings.ts'
import { isOurs } from '../triage/team.ts'
import type { Tracker, Worker } from '../work/worker.ts'
import { createYouTrack } from '../youtrack/client.ts'
import type { Wiring } from './runner.ts'

export async function openTracker({ config, secrets }: Wiring): Promise<Tracker> {
  const youtrack = createYouTrack(config.youtrack, secrets)
  const settings = settingsFor(config, await patiently(youtrack.me))
  return { youtrack, settings, redact: secrets.redact, gather: createGatherer(youtrack, config.model.images) }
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
