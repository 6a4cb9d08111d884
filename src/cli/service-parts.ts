import pLimit from 'p-limit'
import { projectCode } from '../app/open-code.ts'
import { createCodebases } from '../code/index.ts'
import type { Secrets } from '../config/secrets.ts'
import { createBudget } from '../jobs/budget.ts'
import { createBulk } from '../jobs/bulk.ts'
import type { ServiceParts } from '../jobs/parts.ts'
import { createContextReader } from '../judge/index.ts'
import { systemClock } from '../lib/clock.ts'
import type { Model } from '../model/client.ts'

type Connections = Pick<ServiceParts, 'config' | 'youtrack' | 'store' | 'alerts' | 'metrics' | 'log'> & {
  model: Model
  secrets: Secrets
}

/** Adds to the service's connections the parts that its jobs share. */
export function createServiceParts(
  { secrets, ...connections }: Connections,
  clock = systemClock,
): ServiceParts & { close(): Promise<void> } {
  const { config, youtrack, store, model, alerts, log } = connections
  const codebases = createCodebases({ dataDir: config.dataDir, secrets })
  const openProjectCode = projectCode(config, codebases)

  async function openCode(project: string) {
    const codebase = await openProjectCode(project)
    if (!codebase) return undefined
    const cause = `repository:${project}`
    const reasons = codebase.unread.map(({ reason }) => reason)
    if (reasons.length === 0) await alerts.clear(cause)
    else
      await alerts.raise(
        cause,
        `Issues of ${project} are judged without some or all of their code. ${reasons.join(' ')}`,
      )
    for (const { reason } of codebase.outdated ?? [])
      log.warn({ project }, `The last mirror of the code serves. ${reason}`)
    return codebase
  }

  const { maxInputTokens } = model.provider
  return {
    ...connections,
    clock,
    limitModelCalls: pLimit(config.concurrency),
    readContext: createContextReader({
      youtrack,
      decisions: store.decisions,
      subjects: store.subjects,
      seesImages: config.model.images,
      maxInputTokens,
      openCode,
    }),
    budget: createBudget(config, store.ledger, clock),
    bulk: createBulk(config, store, clock),
    close: codebases.close,
  }
}
