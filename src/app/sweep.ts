import ms from 'ms'
import type { ServiceParts } from '../jobs/parts.ts'
import { wake } from '../jobs/wake.ts'
import { type IssueHead, type Settings, teamHash, whyIgnored } from '../triage/index.ts'
import { serviceSettings } from './settings.ts'

const IDS_PER_QUERY = 500
/** How far the tracker's clock and ours may differ. */
const CLOCK_SLACK_MS = ms('1m')
/** Nobody knows since when a clock that was ahead has been wrong. */
const LOOK_BACK_AFTER_CLOCK_JUMP_MS = ms('1d')

/** Queues what no webhook reported: lost changes, reactions, a resolved dependency, a new team. False if another replica has. */
export async function sweep(parts: ServiceParts, everyMs: number): Promise<boolean> {
  const { config, store, youtrack, clock } = parts
  const startedAt = clock.now()
  if (!(await store.clocks.advance('sweepStarted', startedAt, everyMs / 2))) return false
  const settings = await serviceSettings(config, youtrack)
  const { firstRun, sweptUntil } = await readClocks(parts, everyMs)
  // These need no search, so they go first, in case it fails.
  await wake(store, await store.issues.toPoll(), 'sweep')

  // The search has no unit below hours.
  const hours = Math.ceil((startedAt - sweptUntil) / ms('1h')) + 1
  const hits = await youtrack.search(config.youtrack.sweepQuery.replaceAll('HOURS', String(hours)))
  const recent = hits.filter(({ updated }) => updated >= firstRun)
  for (let at = 0; at < recent.length; at += IDS_PER_QUERY) {
    const batch = recent.slice(at, at + IDS_PER_QUERY)
    await queueChanged(parts, batch, settings)
    const justChanged = batch.filter(({ updated }) => updated >= sweptUntil - CLOCK_SLACK_MS).map(({ key }) => key)
    if (justChanged.length > 0) await wake(store, await store.references.referringTo(justChanged), 'sweep')
  }
  await store.clocks.set('sweptUntil', startedAt)
  await wakeIfTeamChanged(parts, settings)
  return true
}

/** A time in the future was stored while the machine's clock was ahead, and would hide every change until then. */
async function readClocks({ store: { clocks }, clock }: ServiceParts, everyMs: number) {
  const [firstRun, sweptUntil] = [await clocks.start('firstRun'), await clocks.start('sweptUntil')]
  const now = clock.now()
  if (firstRun > now) await clocks.set('firstRun', now - Math.max(process.uptime() * 1000, everyMs))
  return {
    firstRun: await clocks.start('firstRun'),
    sweptUntil: sweptUntil > now ? now - LOOK_BACK_AFTER_CLOCK_JUMP_MS : sweptUntil,
  }
}

async function wakeIfTeamChanged({ store, youtrack }: ServiceParts, settings: Settings): Promise<void> {
  const blocked = await store.issues.withStatus('blocked')
  if (blocked.length === 0) return
  const teams = new Map((await youtrack.projects()).map((project) => [project.key, teamHash(settings, project)]))
  await wake(
    store,
    blocked.filter(({ project, team }) => (teams.get(project) ?? team) !== team),
  )
}

async function queueChanged({ store, clock }: ServiceParts, hits: IssueHead[], settings: Settings): Promise<void> {
  const known = new Map((await store.issues.among(hits.map(({ id }) => id))).map((row) => [row.id, row]))
  const changed = hits.filter((hit) => {
    const row = known.get(hit.id)
    const isOurs = !whyIgnored(hit, settings)
    if (!row) return isOurs
    if (row.status !== 'ignored') return hit.updated > row.updated
    // An ignored issue may have come into scope through the config, or hold comments of ours that repeat its text.
    return isOurs || (row.startedAt !== null && hit.updated > row.updated)
  })
  const now = clock.now()
  await Promise.all(
    changed.map(({ id, updated }) => store.queue.push({ key: id, cause: 'sweep', askedAt: Math.min(updated, now) })),
  )
}
