// The half of the service that works on issues. It holds the tables, and talks to YouTrack and the model.
import { setTimeout as sleep } from 'node:timers/promises'
import type { Logger } from 'pino'
import type { Config } from '../../config/schema.ts'
import type { Secrets } from '../../config/secrets.ts'
import { createReads, type Reads } from '../../http/reads.ts'
import { createAlerts, createSender, type Send } from '../../jobs/alerts.ts'
import { startChores } from '../../jobs/chores.ts'
import { createMetrics, type HttpMetrics } from '../../jobs/metrics.ts'
import { createWorker } from '../../jobs/worker.ts'
import { Fault, messageOf, UsageError } from '../../lib/errors.ts'
import { createModel } from '../../model/client.ts'
import { openDatabase } from '../../store/open.ts'
import type { JobHandler, Queue } from '../../store/queue.ts'
import { createStore, type Store } from '../../store/store.ts'
import { createYouTrack, type YouTrack } from '../../youtrack/client.ts'
import { createServiceParts } from '../service-parts.ts'

const FIRST_CONTACT_MS = 3000

/** What the jobs get from the HTTP half. */
export interface JobsNeeds {
  config: Config
  secrets: Secrets
  queue: Queue
  log: Logger
}

/** What the HTTP half gets from the jobs. */
export interface Jobs {
  reads: Reads
  metrics: HttpMetrics
  run: JobHandler
  /** Starts the chores, or starts them again. */
  startChores(): Promise<void>
  stopChores(): void
  /** Loads what the first model call would otherwise wait for. */
  warmUp(): void
  checkTables(): Promise<void>
  sendAlert: Send
  /** Raises the alert about Vault, or clears it if there is no `problem`. */
  reportVault(problem: string | undefined): void
  close(): Promise<void>
}

export async function openJobs({ config, secrets, queue, log }: JobsNeeds): Promise<Jobs & { store: Store }> {
  const youtrack = createYouTrack(config.youtrack, secrets)
  const model = createModel(config.model, secrets)
  model.requireKey()
  const trouble = await firstContact(youtrack)
  if (trouble) log.warn(`${trouble} Webhooks are kept until it answers.`)

  const database = await openDatabase(config.dataDir, secrets.get('DATABASE_URL'))
  const store = createStore(database.db, queue)
  const sendAlert = createSender(secrets, log)
  const alerts = createAlerts(store, sendAlert)
  const metrics = createMetrics(store)
  const parts = createServiceParts({ config, secrets, youtrack, model, store, alerts, metrics, log })
  let stopChores: (() => void) | undefined

  return {
    store,
    reads: createReads(config, store),
    metrics,
    run: createWorker(parts),
    async startChores() {
      stopChores?.()
      stopChores = await startChores(parts)
    },
    stopChores: () => stopChores?.(),
    warmUp: () => void model.warmUp(),
    checkTables: database.check,
    sendAlert,
    reportVault(problem) {
      const text = `${problem} The last good secrets stay in use.`
      // If the database is down too, the next read of Vault tries again.
      void (problem ? alerts.raise('vault', text) : alerts.clear('vault')).catch(() => {})
    },
    async close() {
      await parts.close()
      await database.db.destroy()
    },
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
