// Sends webhooks from a thread of its own, so that the stand-ins' work does not count as the service's delay.
import { setTimeout as sleep } from 'node:timers/promises'
import { Pool } from 'undici'
import { times } from './timing.mjs'

const CONNECTIONS = 32

/** Sends `perSecond` whether or not earlier ones were answered, or else as many as are taken. Returns their times. */
export default async function load({ url, token, keys, seconds, perSecond }) {
  const pool = new Pool(url, { connections: CONNECTIONS })
  const [startedAt, durations] = [performance.now(), []]
  const isOver = () => performance.now() > startedAt + seconds * 1000
  let sent = 0

  async function send() {
    const [path, sentAt] = [`/triage/${keys[sent++ % keys.length]}`, performance.now()]
    const reply = await pool.request({ method: 'POST', path, headers: { authorization: `Bearer ${token}` } })
    await reply.body.dump()
    if (reply.statusCode !== 202) throw new Error(`A webhook was answered with ${reply.statusCode}.`)
    durations.push(performance.now() - sentAt)
  }
  async function flatOut() {
    while (!isOver()) await send()
  }

  const sending = perSecond ? [] : times(CONNECTIONS, flatOut)
  while (perSecond && !isOver()) {
    sending.push(send())
    const aheadMs = startedAt + (sent * 1000) / perSecond - performance.now()
    if (aheadMs > 0) await sleep(aheadMs)
  }
  await Promise.all(sending)
  await pool.close()
  return durations
}
