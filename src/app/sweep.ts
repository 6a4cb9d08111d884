import ms from 'ms'
import type { Context } from '../jobs/context.ts'
import type { Store } from '../store/store.ts'
import type { IssueHead } from '../triage/index.ts'
import { type Settings, teamHash, whyIgnored } from '../triage/index.ts'
import { settingsFor } from './settings.ts'

const IDS_PER_QUERY = 500

/** Has each issue looked at now, whatever wait its last fault set. */
export const wakeAll = (store: Store, issues: { id: string }[]) =>
  Promise.all(issues.map(({ id }) => store.queue.push({ key: id, cause: 'resume', askedAt: 0 })))

/** Queues what changed without a webhook, and blocked issues whose team has changed. False if another replica has. */
export async function sweep(context: Context, everyMs: number): Promise<boolean> {
  const { config, store, youtrack } = context
  const startedAt = Date.now()
  if (!(await store.clocks.advance('sweepStarted', startedAt, everyMs / 2))) return false
  const settings = settingsFor(config, await youtrack.me())
  const firstRun = await store.clocks.start('firstRun')
  // The search has no unit below hours.
  const hours = Math.ceil((startedAt - (await store.clocks.start('sweptUntil'))) / ms('1h')) + 1
  const hits = await youtrack.search(config.youtrack.sweepQuery.replaceAll('HOURS', String(hours)))
  const recent = hits.filter(({ updated }) => updated >= firstRun)
  for (let at = 0; at < recent.length; at += IDS_PER_QUERY) {
    await queueChanged(store, recent.slice(at, at + IDS_PER_QUERY), settings)
  }
  await store.clocks.advance('sweptUntil', startedAt)
  await wakeIfTeamChanged(context, settings)
  return true
}

async function wakeIfTeamChanged({ store, youtrack }: Context, settings: Settings): Promise<void> {
  const blocked = await store.issues.withStatus('blocked')
  if (blocked.length === 0) return
  const teams = new Map((await youtrack.projects()).map((project) => [project.key, teamHash(settings, project)]))
  await wakeAll(
    store,
    blocked.filter(({ project, team }) => (teams.get(project) ?? team) !== team),
  )
}

async function queueChanged(store: Store, hits: IssueHead[], settings: Settings): Promise<void> {
  const seen = new Map((await store.issues.among(hits.map(({ id }) => id))).map((row) => [row.id, row]))
  const changed = hits.filter((hit) => {
    const { status = 'ignored', updated = 0 } = seen.get(hit.id) ?? {}
    // An ignored issue may also have come into scope through the config.
    return status === 'ignored' ? !whyIgnored(hit, settings) : hit.updated > updated
  })
  const now = Date.now()
  await Promise.all(
    changed.map(({ id, updated }) => store.queue.push({ key: id, cause: 'sweep', askedAt: Math.min(updated, now) })),
  )
}
