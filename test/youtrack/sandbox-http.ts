import { onTestFinished } from 'vitest'
import { parseConfig } from '../../src/config/load.ts'
import { openSecrets } from '../../src/config/secrets.ts'
import { startTracker } from '../../src/demo/sandbox/tracker.ts'
import { createHttp } from '../../src/youtrack/http.ts'

/** A sandbox tracker and the bot's connection to it, until the test ends. */
export async function connectToSandbox() {
  const tracker = await startTracker()
  onTestFinished(tracker.close)
  const secrets = await openSecrets(parseConfig({}), { YOUTRACK_TOKEN: tracker.token })
  return { tracker, http: createHttp(tracker.url, 10_000, secrets) }
}
