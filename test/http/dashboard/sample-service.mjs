// The built service with a sample history, beside a stand-in tracker, for the screenshot and the benchmark.
import { mkdtempSync, rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { startService } from '../../../dist/cli/service.js'
import { parseConfig } from '../../../dist/config/load.js'
import { seedSampleHistory } from '../../../dist/demo/sandbox/sample-history.js'
import { startTracker } from '../../../dist/demo/sandbox/tracker.js'

const TOKEN = 'token-of-the-sample-service-0123456789'

export async function startSampleService(size, databaseUrl) {
  const dataDir = mkdtempSync(join(tmpdir(), 'issue-triage-sample-'))
  const tracker = await startTracker()
  // No issue here gets as far as the model.
  const addresses = { youtrack: { url: tracker.url }, model: { baseUrl: tracker.url } }
  const config = { ...addresses, dataDir, logLevel: 'silent', server: { port: 0 }, timing: { sweep: 'off' } }
  const tokens = { YOUTRACK_TOKEN: tracker.token, OPENAI_API_KEY: TOKEN, WEBHOOK_TOKEN: TOKEN, ADMIN_TOKEN: TOKEN }
  const service = await startService(parseConfig(config), { ...tokens, DATABASE_URL: databaseUrl })
  await seedSampleHistory(service.store, size)
  return {
    ...service,
    headers: { authorization: `Bearer ${TOKEN}` },
    async close() {
      await service.stop(0)
      await tracker.close()
      rmSync(dataDir, { recursive: true })
    },
  }
}
