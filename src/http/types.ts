import type { FastifyPluginAsyncZod } from 'fastify-type-provider-zod'
import { z } from 'zod'
import type { Config } from '../config/schema.ts'
import type { Secrets } from '../config/secrets.ts'
import type { HttpMetrics } from '../jobs/metrics.ts'
import type { Queue } from '../store/queue.ts'
import { ISSUE_ID } from '../youtrack/ids.ts'
import type { Reads } from './reads.ts'

/** What the routes need. None of them talks to YouTrack or the model. */
export interface RouteParts {
  config: Config
  secrets: Secrets
  queue: Queue
  reads: Reads
  metrics: HttpMetrics
}

export interface ServerParts extends RouteParts {
  isStorageWorking(): Promise<boolean>
}

export type Routes<More = unknown> = FastifyPluginAsyncZod<RouteParts & More>

const ID_HINT = 'must be an issue id, such as DEMO-7 or 2-17'
export const IssueId = z.string(ID_HINT).trim().regex(ISSUE_ID, ID_HINT)

export const Refusal = z.object({ message: z.string() })
