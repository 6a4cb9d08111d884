import type { LimitFunction } from 'p-limit'
import type { Logger } from 'pino'
import type { Config } from '../config/schema.ts'
import type { JudgingModel, ReadContext } from '../judge/index.ts'
import type { Clock } from '../lib/clock.ts'
import type { Store } from '../store/store.ts'
import type { YouTrack } from '../youtrack/client.ts'
import type { Alerts } from './alerts.ts'
import type { Budget } from './budget.ts'
import type { Bulk } from './bulk.ts'
import type { Metrics } from './metrics.ts'

/** What the service's jobs are made of. `cli/service-parts.ts` builds it. */
export interface ServiceParts {
  config: Config
  clock: Clock
  youtrack: YouTrack
  model: JudgingModel
  /** Holds the model calls in flight to `concurrency`. */
  limitModelCalls: LimitFunction
  readContext: ReadContext
  budget: Budget
  bulk: Bulk
  store: Store
  alerts: Alerts
  metrics: Metrics
  log: Logger
}
