// The half of the service that answers HTTP. It holds the secrets and the queue, and starts and stops the other half.
import type { DestinationStream } from 'pino'
import type { Config } from '../../config/schema.ts'
import { type OpenSecrets, openSecrets, type Secrets } from '../../config/secrets.ts'
import { createServer } from '../../http/app.ts'
import { messageOf, UsageError } from '../../lib/errors.ts'
import { openQueue } from '../../store/open.ts'
import { waitAtMost } from '../../store/queue-timing.ts'
import { watchStorage } from '../../store/storage-watch.ts'
import type { Jobs, JobsNeeds } from './jobs.ts'
import { createLog } from './log.ts'

/** With the waits around it, within the 30 s that Docker Compose, systemd and Kubernetes are told to allow. */
const GRACE_MS = 20_000
const CLOSE_REQUESTS_MS = 1000
const CLOSE_JOBS_MS = 3000
/** A job also reads and writes the tracker, and its place at the model would stand empty meanwhile. */
const JOBS_PER_CALL = 1.25

export type OpenJobs<Opened = Jobs> = (needs: JobsNeeds & { secrets: OpenSecrets }) => Promise<Opened>

/** Starts the service. `openJobs` decides in which thread the jobs run. */
export async function startHttp<Opened extends Jobs>(
  config: Config,
  env: NodeJS.ProcessEnv,
  openJobs: OpenJobs<Opened>,
  logTo?: DestinationStream,
) {
  let reportVault: Jobs['reportVault'] | undefined
  const secrets = await openSecrets(config, env, (fault) => reportVault?.(fault?.message))
  const log = createLog(config, secrets, logTo)
  if (!config.server.openWebhook) requireWebhookToken(secrets)

  const queue = await openQueue(config.dataDir, secrets.get('DATABASE_URL'), (error) => log.error(error.message))
  const jobs = await openJobs({ config, secrets, queue, log }).catch(async (error) => {
    await queue.stop(0)
    throw error
  })
  reportVault = jobs.reportVault
  const { reads, metrics, checkTables, sendAlert } = jobs
  const storage = watchStorage({
    checkQueue: () => queue.check(),
    checkTables,
    sendAlert,
    onRecovery: jobs.startChores,
  })
  const server = await createServer(
    { config, secrets, queue, reads, metrics, isStorageWorking: storage.isWorking },
    log,
  )

  /** Takes no more webhooks, and lets the running jobs end. Those that do not will run again. */
  async function stop(graceMs = GRACE_MS): Promise<void> {
    storage.stop()
    jobs.stopChores()
    const cutOff = setTimeout(() => server.server.closeAllConnections(), Math.min(graceMs, CLOSE_REQUESTS_MS))
    await server.close()
    clearTimeout(cutOff)
    await queue.stop(graceMs)
    await waitAtMost(CLOSE_JOBS_MS, [jobs.close()])
    secrets.close()
  }

  try {
    await jobs.startChores()
    const { host, port } = config.server
    const url = await server.listen({ host, port }).catch((error) => {
      throw new UsageError(`Cannot listen on ${host}:${port}: ${messageOf(error)}. Check server.host and server.port.`)
    })
    await queue.work(Math.round(config.concurrency * JOBS_PER_CALL), jobs.run)
    jobs.warmUp()
    return { url, jobs, log, stop }
  } catch (error) {
    await stop(0)
    throw error
  }
}

function requireWebhookToken(secrets: Secrets): void {
  try {
    secrets.require('WEBHOOK_TOKEN')
  } catch (error) {
    throw new UsageError(`${messageOf(error)} To take webhooks from anyone, set server.openWebhook to true.`)
  }
}
