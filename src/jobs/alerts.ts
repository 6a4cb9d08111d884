import axios, { isAxiosError } from 'axios'
import type { Logger } from 'pino'
import type { Secrets } from '../config/secrets.ts'
import type { Store } from '../store/store.ts'

const TIMEOUT_MS = 10_000

/** Sends a message to `ALERT_URL`, and says whether it is done with. */
export type Send = (text: string) => Promise<boolean>
export type Alerts = ReturnType<typeof createAlerts>

/** Chats would take `<!channel>` or `@all` in a provider's message for a command. */
const asChatText = (text: string) => text.replaceAll('<', '‹').replaceAll('>', '›').replaceAll('@', '@\u200b')

export function createSender(secrets: Secrets, log: Logger): Send {
  return async (text) => {
    log.warn({ alert: text }, 'alert')
    const url = secrets.get('ALERT_URL')
    if (!url) return true
    const body = { text: `issue-triage: ${asChatText(secrets.redact(text))}` }
    try {
      await axios.post(url, body, { signal: AbortSignal.timeout(TIMEOUT_MS), maxRedirects: 0 })
      return true
    } catch (error) {
      const cause = isAxiosError(error) ? (error.response?.status ?? error.code) : 'not an address'
      log.error(`Cannot send an alert (${cause}). Check ALERT_URL.`)
      return false
    }
  }
}

/** One alert per cause, and one when it has cleared. */
export function createAlerts({ alerts }: Store, send: Send) {
  async function sendUnsent(): Promise<void> {
    for (const { cause, text } of await alerts.takeUnsent()) {
      if (!(await send(text))) await alerts.putBack(cause)
    }
  }

  return {
    sendUnsent,

    async raise(cause: string, text: string): Promise<void> {
      const [added] = await alerts.add(cause, text)
      if (added?.numInsertedOrUpdatedRows) await sendUnsent()
    },

    /** With `quietly`, the issues are still failed, but for another cause. */
    async clear(cause: string, quietly = false): Promise<void> {
      const alert = await alerts.takeIfCleared(cause)
      if (alert?.sent && !quietly) await send(`Recovered. This no longer holds: ${alert.text}`)
    },
  }
}
