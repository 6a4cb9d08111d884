import type { LimitFunction } from 'p-limit'
import type { Logger } from 'pino'
import type { Config } from '../config/schema.ts'
import type { ReadContext } from '../judge/index.ts'
import type { Model } from '../model/client.ts'
import type { Store } from '../store/store.ts'
import type { YouTrack } from '../youtrack/client.ts'
import type { Alerts } from './alerts.ts'
import type { Metrics } from './metrics.ts'

/** The parts that the service is made of. `cli/service.ts` builds them. */
export interface Context {
  config: Config
  youtrack: YouTrack
  model: Model
  /** Holds the model calls in flight to `concurrency`. */
  inTurn: LimitFunction
  readContext: ReadContext
  store: Store
  alerts: Alerts
  metrics: Metrics
  log: Logger
}
