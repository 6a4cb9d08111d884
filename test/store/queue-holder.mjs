// Holds a queue, with one job running and one waiting, until it is killed.
import { openPostgresQueue } from '../../dist/store/postgres-queue.js'
import { openSqliteQueue } from '../../dist/store/sqlite-queue.js'

const [kind, place] = process.argv.slice(2)
const queue = kind === 'SQLite' ? openSqliteQueue(place) : await openPostgresQueue(place, console.error)
await queue.push({ key: 'running', cause: 'webhook', askedAt: 1 })
await queue.work(1, async () => {
  await queue.push({ key: 'waiting', cause: 'webhook', askedAt: 2 })
  await queue.schedule({ key: 'running', cause: 'timer', askedAt: 3 }, Date.now() + 3_600_000)
  process.send('holding')
  await new Promise(() => setInterval(() => {}, 1000))
})
