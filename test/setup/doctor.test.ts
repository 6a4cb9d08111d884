import { existsSync, mkdirSync, readdirSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import Sqlite from 'better-sqlite3'
import { describe, expect, onTestFinished, test } from 'vitest'
import { createRepository } from '../../src/git/repository.ts'
import { openSqliteDatabase } from '../../src/store/sqlite-database.ts'
import { CLEAR } from '../support/points.ts'
import { hasPostgres, query, startPostgres } from '../support/postgres.ts'
import { hasVault, startVault } from '../support/vault.ts'
import { startWorld } from '../support/world.ts'
import { doctor, grant, like, soundWorld } from './doctor-rig.ts'

test('a sound set-up passes beside the running service, and nothing is written', async () => {
  const world = await soundWorld({ start: true, config: { projects: { demo: { lead: 'OLGA' } } } })
  const [first, second] = [world.issue(), world.issue({ assignee: null })]
  await first.ping()
  await first.becomes('ready')
  await world.quiet()
  const before = world.tracker.requests.length

  const { exitCode, all, failed, warnings, unchecked } = await doctor(world)
  expect([failed, warnings, exitCode]).toEqual([[], [], 0])
  expect(all).toMatch(/app\.db is usable.*leaves older ones out.*markers .* are hidden.*accepts an image/s)
  expect(unchecked).toEqual(like('alerts arrive', 'may comment and tag', 'webhooks arrive', 'No project has a `repo'))
  expect(world.tracker.requests.slice(before).filter(({ method }) => method !== 'GET')).toEqual([])
  expect([world.model.calls.length, world.alerts]).toEqual([2, []])
  second.edit({ assignee: world.tracker.bot })
  await second.becomes('ready')
})

test('each wrong secret is named and none is shown', async () => {
  const env = { YOUTRACK_TOKEN: 'perm-revoked', OPENAI_API_KEY: 'sk-revoked', WEBHOOK_TOKEN: 'secret' }
  const world = await soundWorld({ env: { ...env, ALERT_URL: 'chat.example.com/T0KEN', ADMIN_TOKEN: 'short' } })
  const { exitCode, all, failed, warnings } = await doctor(world)
  expect(failed).toEqual(
    like('WEBHOOK_TOKEN .*openssl', 'ALERT_URL is not', 'Check YOUTRACK_TOKEN', 'Check OPENAI_API_KEY'),
  )
  expect(warnings).toEqual(like('ADMIN_TOKEN has fewer'))
  expect(all).not.toMatch(/revoked|T0KEN/)
  expect([exitCode, existsSync(world.config.dataDir)]).toEqual([1, false])
})

test("what is wrong in YouTrack is listed at once, with each one's remedy", async () => {
  const world = await soundWorld({
    config: {
      youtrack: { assigneeField: 'Owner', sweepQuery: '((((HOURS' },
      projects: { DEMO: { lead: 'nobody' }, HELP: {}, GONE: {}, OLD: { triage: 'off' } },
    },
  })
  const { tracker } = world
  tracker.project('DEMO', { description: '' })
  tracker.project('HELP', { helpdesk: true })
  const tagged = tracker.createIssue({ summary: 'Triaged' })
  tagged.tags.push('triage: ready')
  const text = await markedText()
  const comment = { id: '4-1', text, textPreview: text, author: { login: tracker.bot } }
  Object.assign(tracker.tags[0], { shared: false })
  Object.assign(tracker.tags[1], { shared: false, owner: tracker.bot })
  tracker.fault = ({ path }) => {
    if (path.endsWith('/permissions/cache'))
      return { status: 200, body: ['READ_ISSUE', 'READ_COMMENT', 'CREATE_COMMENT'].map(grant) }
    if (path.endsWith(`/${tagged.id}/comments`)) return { status: 200, body: [comment] }
  }

  const { exitCode, failed, warnings } = await doctor(world)
  expect(failed).toEqual(
    like(
      'GONE: no such project.* It sees DEMO, HELP',
      'DEMO: .*no field Owner .*State, Assignee.*youtrack.assigneeField',
      'DEMO: the bot lacks Update Issue Comment .*Delete Issue Comment .*Update Issue .*Read Article',
      'HELP: a helpdesk project',
      'does not filter: .*DEMO-1.*youtrack.sweepQuery',
      '"triage: waiting" is missing',
      '"triage: blocked" is private to the bot',
    ),
  )
  expect(warnings).toEqual(like('description is empty', 'projects.DEMO.lead: .*nobody', 'marker shows .* DEMO-2'))
  expect(exitCode).toBe(1)
})

/** A comment as the service writes it. */
async function markedText() {
  const world = await startWorld()
  const issue = world.issue()
  await issue.ping()
  return (await issue.posted('ready')).text
}

test('a query that finds nothing, a model without vision, a wrong price and a small budget', async () => {
  const world = await soundWorld({
    config: {
      youtrack: { sweepQuery: 'aktualisiert: {minus HOURSh} .. *' },
      model: { name: 'gpt-6.2-sol', price: { input: 0.2, output: 1 } },
      budget: { dailyUsd: 0.01 },
    },
  })
  const refusal = { raw: { status: 400, body: { error: { message: 'Invalid content type.' } } } }
  world.reply = ({ images }) => (images.length > 0 ? refusal : CLEAR)
  const { failed, warnings } = await doctor(world)
  expect(failed).toEqual(like('finds nothing', 'Set model.images to false', /up to \$0.021.*budget.dailyUsd/))
  expect(warnings).toEqual(like('does not list gpt-6.2-sol.* lists gpt-6-luna', '{ input: 2, output: 10 }'))
})

test('a web page in place of the API, an unusable model and data from a newer version', async () => {
  const world = await soundWorld()
  world.config.youtrack.url = new URL(world.tracker.url).origin
  world.reply = () => ({ raw: { content: 'Sure!' } })
  mkdirSync(world.config.dataDir)
  await (await openSqliteDatabase(world.config.dataDir)).db.destroy()
  new Sqlite(join(world.config.dataDir, 'app.db')).exec("INSERT INTO kysely_migration VALUES ('999-new', '')").close()
  expect((await doctor(world)).failed).toEqual(like('newer version', 'context path', 'unusable twice'))
})

test("each project's repository is fetched, and a wrong branch is named", async () => {
  const world = await soundWorld()
  const url = join(world.folder, 'shop')
  mkdirSync(url)
  writeFileSync(join(url, 'README.md'), '# Shop')
  await createRepository(url, process.env)
  world.config.projects = { DEMO: { repository: [{ url }, { url, branch: 'trunk' }] } }
  const { all, failed } = await doctor(world)
  expect(all).toMatch(/ok +DEMO: The repository shop can be read, at commit/)
  expect(failed).toEqual(like('DEMO: The repository shop cannot be read.*trunk'))
})

test('with an empty config or an unknown price it exits 2, and sends the model nothing', async () => {
  const world = await soundWorld({ config: { model: { name: 'house-model' } } })
  expect(await doctor(world)).toMatchObject({ exitCode: 2, failed: like('model.price') })
  // The default address is OpenAI's, so there is no key here that could be sent to it.
  Object.assign(world, { config: {}, env: {} })
  expect(await doctor(world)).toMatchObject({ exitCode: 2, all: expect.stringMatching(/Model\n +FAILED .*config/) })
  expect(world.model.calls).toEqual([])
})

test('a damaged database is reported and left alone', async () => {
  const world = await soundWorld()
  mkdirSync(world.config.dataDir)
  writeFileSync(join(world.config.dataDir, 'app.db'), 'not a database'.repeat(100))
  expect((await doctor(world)).failed).toEqual(like('Cannot read .*app.db.*restore a backup'))
  expect(readdirSync(world.config.dataDir)).toEqual(['app.db'])
})

describe.skipIf(!hasPostgres)('with PostgreSQL', () => {
  test('it makes no tables, and names a user who could not', async () => {
    const postgres = await startPostgres()
    onTestFinished(postgres.close)
    const world = await soundWorld({ env: { DATABASE_URL: postgres.url } })
    expect((await doctor(world)).all).toMatch(/ok +The database in DATABASE_URL is usable/)
    expect(await query(postgres.url, "SELECT * FROM pg_tables WHERE schemaname = 'public'")).toEqual([])
    await query(postgres.url, 'CREATE USER visitor')
    world.env.DATABASE_URL = postgres.url.replace('triage@', 'visitor@')
    expect((await doctor(world)).failed).toEqual(like('Make the user its owner'))
  })
})

describe.skipIf(!hasVault)('with Vault', () => {
  test('it uses the secrets there, and names a refused token', async () => {
    const vault = await startVault()
    onTestFinished(vault.close)
    const world = await soundWorld({ config: { vault: { url: vault.url } } })
    await vault.write(world.env)
    world.env = { VAULT_TOKEN: vault.token }
    expect(await doctor(world)).toMatchObject({ exitCode: 0, all: expect.stringMatching(/ok +Vault at/) })
    world.env = { VAULT_TOKEN: 'expired-token' }
    expect(await doctor(world)).toMatchObject({ exitCode: 1, failed: like('VAULT_TOKEN') })
  })
})
