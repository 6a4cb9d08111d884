import { setTimeout as sleep } from 'node:timers/promises'
import { type DestinationStream, pino } from 'pino'
import type { Config } from '../config/schema.ts'
import { openSecrets, type Secrets } from '../config/secrets.ts'
import { createServer } from '../http/app.ts'
import { type Alerts, createAlerts, createSender } from '../jobs/alerts.ts'
import { startChores } from '../jobs/chores.ts'
import { createMetrics } from '../jobs/metrics.ts'
import { createWorker } from '../jobs/worker.ts'
import { Fault, messageOf, UsageError } from '../lib/errors.ts'
import { createModel } from '../model/client.ts'
import { openStore } from '../store/store.ts'
import { createYouTrack, type YouTrack } from '../youtrack/client.ts'
import { createServiceParts } from './service-parts.ts'

/** Within the 30 s that Docker Compose, systemd and Kubernetes are told to allow. */
const GRACE_MS = 20_000
/** A job also reads and writes the tracker, and its place at the model would stand empty meanwhile. */
const JOBS_PER_CALL = 1.25
const FIRST_CONTACT_MS = 3000

export type Service = Awaited<ReturnType<typeof startService>>

/** Builds the service from its parts, and starts it. */
export async function startService(config: Config, env: NodeJS.ProcessEnv, logTo?: DestinationStream) {
  let alerts: Alerts | undefined
  const secrets = await openSecrets(config, env, (fault) => {
    const text = `${fault?.message} The last good secrets stay in use.`
    // If the database is down too, the next read of Vault tries again.
    void (fault ? alerts?.raise('vault', text) : alerts?.clear('vault'))?.catch(() => {})
  })
  const log = pino({ level: config.logLevel, hooks: { streamWrite: secrets.redact } }, logTo)
  if (!config.server.openWebhook) requireWebhookToken(secrets)
  const youtrack = createYouTrack(config.youtrack, secrets)
  const model = createModel(config.model, secrets)
  model.requireKey()
  const trouble = await firstContact(youtrack)
  if (trouble) log.warn(`${trouble} Webhooks are kept until it answers.`)

  const store = await openStore(config.dataDir, secrets.get('DATABASE_URL'), (error) => log.error(error.message))
  alerts = createAlerts(store, createSender(secrets, log))
  const metrics = createMetrics(store)
  const context = createServiceParts({ config, secrets, youtrack, model, store, alerts, metrics, log })
  const server = await createServer({ config, secrets, store, metrics }, log)
  const { host, port } = config.server
  const stopChores = await startChores(context)
  const url = await server.listen({ host, port }).catch(async (error) => {
    stopChores()
    await store.close(0)
    throw new UsageError(`Cannot listen on ${host}:${port}: ${messageOf(error)}. Check server.host and server.port.`)
  })
  await store.queue.work(Math.round(config.concurrency * JOBS_PER_CALL), createWorker(context))
  void model.warmUp()

  return {
    url,
    store,
    log,
    /** Takes no more webhooks, and lets the running jobs end. Those that do not will run again. */
    async stop(graceMs = GRACE_MS): Promise<void> {
      stopChores()
      const cutOff = setTimeout(() => server.server.closeAllConnections(), Math.min(graceMs, 1000))
      await server.close()
      clearTimeout(cutOff)
      await store.close(graceMs)
      await context.close()
      secrets.close()
    },
  }
}

function requireWebhookToken(secrets: Secrets): void {
  try {
    secrets.require('WEBHOOK_TOKEN')
  } catch (error) {
    throw new UsageError(`${messageOf(error)} To take webhooks from anyone, set server.openWebhook to true.`)
  }
}

/** A wrong token or address stops the start. An outage does not, and is returned. */
function firstContact(youtrack: YouTrack): Promise<string | undefined> {
  const answered = youtrack.me().then(
    () => undefined,
    (error) => {
      if (error instanceof Fault && error.transient) return error.message
      throw new UsageError(messageOf(error))
    },
  )
  return Promise.race([answered, sleep(FIRST_CONTACT_MS, 'YouTrack is slow to answer.', { ref: false })])
}
