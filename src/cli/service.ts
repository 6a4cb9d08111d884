import type { DestinationStream } from 'pino'
import type { Config } from '../config/schema.ts'
import { startHttp } from './service/http.ts'
import { openJobs } from './service/jobs.ts'

export type Service = Awaited<ReturnType<typeof startService>>

/** Starts the whole service in this thread, for the demo and for tests. `serve` gives the jobs a thread of their own. */
export async function startService(config: Config, env: NodeJS.ProcessEnv, logTo?: DestinationStream) {
  const { url, jobs, log, stop } = await startHttp(config, env, openJobs, logTo)
  return { url, store: jobs.store, log, stop }
}
