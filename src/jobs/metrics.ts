import { Counter, collectDefaultMetrics, Gauge, Histogram, Registry } from 'prom-client'
import type { Charge } from '../model/cost.ts'
import { dayOf } from '../store/ledger.ts'
import type { Store } from '../store/store.ts'

const RUN_SECONDS = [0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, 60, 120]

export type Metrics = ReturnType<typeof createMetrics>
/** What the routes use. Under `serve`, these calls go to the jobs' thread, which keeps the figures. */
export type HttpMetrics = Pick<Metrics, 'countWebhook' | 'page'>

/** Labels hold only our own words: never an issue, a person or a message. */
export function createMetrics(store: Store) {
  const registry = new Registry()
  collectDefaultMetrics({ register: registry, eventLoopMonitoringPrecision: 100 })
  const named = (name: string, help: string, ...labelNames: string[]) => ({
    name: `issue_triage_${name}`,
    help,
    labelNames,
    registers: [registry],
  })
  // The rest of the page is of most use just when the database is down.
  const gauge = (definition: ReturnType<typeof named>, read: (self: Gauge) => Promise<void>) =>
    new Gauge({
      ...definition,
      collect() {
        this.reset()
        return read(this).catch(() => this.remove({}))
      },
    })

  const webhooks = new Counter(named('webhooks_total', 'Webhooks, by the status of the reply.', 'status'))
  const runs = new Histogram({
    ...named('run_seconds', 'Looks at an issue, by outcome.', 'outcome'),
    buckets: RUN_SECONDS,
  })
  const calls = new Counter(named('model_calls_total', 'Model calls, repairs and failures included.'))
  const tokens = new Counter(named('model_tokens_total', 'Tokens; `input` includes `cached`.', 'kind'))
  const cost = new Counter(named('model_usd_total', 'What the calls of this instance cost.'))
  gauge(named('backlog', 'Jobs that are due and not running.'), async (self) => self.set(await store.queue.backlog()))
  gauge(named('spent_today_usd', "Today's spend, over all replicas."), async (self) =>
    self.set(await store.ledger.spentOn(dayOf(Date.now()))),
  )
  gauge(named('issues', 'Issues, by status.', 'status'), async (self) => {
    for (const { status, count } of await store.issues.countByStatus()) self.set({ status }, count)
  })

  return {
    page: async () => ({ type: registry.contentType, text: await registry.metrics() }),
    countWebhook: (status: number) => webhooks.inc({ status }),
    countRun: (outcome: string, ms: number) => runs.observe({ outcome }, ms / 1000),
    countCall(charge: Charge): void {
      calls.inc()
      cost.inc(charge.usd)
      for (const kind of ['input', 'cached', 'output'] as const) tokens.inc({ kind }, charge.tokens?.[kind] ?? 0)
    },
  }
}
