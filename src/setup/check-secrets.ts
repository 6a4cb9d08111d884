import type { Config } from '../config/schema.ts'
import type { Secrets } from '../config/secrets.ts'
import { attempt, type Finding, fail, ok, unchecked, warn } from './finding.ts'

/** What JetBrains' Webhook Triggers app asks for. */
const SHORTEST_TOKEN = 32
const NEW_TOKEN = 'Make one with `openssl rand -hex 32`.'

/** The secrets that no connection tests. The others are checked where they are used. */
export async function checkSecrets(config: Config, secrets: Secrets): Promise<Finding[]> {
  const webhook = await attempt(
    () => checkWebhookToken(config, secrets),
    (text) => fail(`${text} ${NEW_TOKEN}`),
  )
  return [...webhook, checkAdminToken(secrets), ...checkAlertUrl(secrets.get('ALERT_URL'))]
}

function checkWebhookToken({ server }: Config, secrets: Secrets): Finding {
  if (server.openWebhook && !secrets.get('WEBHOOK_TOKEN')) {
    return warn('Anyone who reaches the service may send it webhooks. Set WEBHOOK_TOKEN to stop that.')
  }
  const token = secrets.require('WEBHOOK_TOKEN')
  if (token.toLowerCase() === 'secret') {
    return fail(`WEBHOOK_TOKEN is the word that YouTrack sends in place of a masked token. ${NEW_TOKEN}`)
  }
  return checkLength('WEBHOOK_TOKEN', token)
}

function checkAdminToken(secrets: Secrets): Finding {
  const token = secrets.get('ADMIN_TOKEN')
  if (!token) return ok('ADMIN_TOKEN is not set, so the dashboard and /issues are off.')
  if (token === secrets.get('WEBHOOK_TOKEN')) {
    return warn(`ADMIN_TOKEN is the same as WEBHOOK_TOKEN, so whoever sends webhooks can read the issues. ${NEW_TOKEN}`)
  }
  return checkLength('ADMIN_TOKEN', token)
}

const checkLength = (name: string, token: string): Finding =>
  token.length < SHORTEST_TOKEN
    ? warn(`${name} has fewer than ${SHORTEST_TOKEN} characters. ${NEW_TOKEN}`)
    : ok(`${name} is set.`)

function checkAlertUrl(url: string | undefined): Finding[] {
  if (!url) return [warn("ALERT_URL is not set, so alerts go only to the log. Set it to a chat's incoming webhook.")]
  if (!/^https?:$/.test(URL.parse(url)?.protocol ?? '')) {
    return [fail('ALERT_URL is not an address. Write it in full, starting with https://, and without quotes.')]
  }
  return [ok('ALERT_URL is a well-formed address.'), unchecked('Whether alerts arrive: none was sent.')]
}
