import pLimit from 'p-limit'
import type { Secrets } from '../config/secrets.ts'
import type { Context } from '../jobs/context.ts'
import { createContextReader } from '../judge/index.ts'

type Connections = Pick<Context, 'config' | 'youtrack' | 'model' | 'store' | 'alerts' | 'metrics' | 'log'>

/** Adds to the service's connections the parts that its jobs share. */
export function createServiceParts({ secrets: _, ...connections }: Connections & { secrets: Secrets }) {
  const { config, youtrack } = connections
  return {
    ...connections,
    inTurn: pLimit(config.concurrency),
    readContext: createContextReader({ youtrack, seesImages: config.model.images }),
    close: async (): Promise<void> => {},
  }
}
