import { settingsFor } from '../app/settings.ts'
import type { SecretName } from '../config/secrets.ts'
import type { Repository } from '../git/repository.ts'
import { guardEnv } from '../git/trusted-env.ts'
import { checkoutIdOf } from '../harness/work/checkout-id.ts'
import type { Tracker, Worker } from '../harness/work/worker.ts'
import { createContextReader } from '../judge/index.ts'
import { envWhere } from '../lib/environment.ts'
import { UsageError } from '../lib/errors.ts'
import { withRetries } from '../lib/retry.ts'
import { isOurs } from '../triage/index.ts'
import { createYouTrack } from '../youtrack/client.ts'
import type { Wiring } from './runner.ts'

/** Whether `deliver` may see the same value under another name. One token may well serve to fetch and to push. */
const MAY_BE_COPIED: Record<SecretName, boolean> = {
  YOUTRACK_TOKEN: false,
  OPENAI_API_KEY: false,
  WEBHOOK_TOKEN: false,
  ADMIN_TOKEN: false,
  ALERT_URL: false,
  DATABASE_URL: false,
  GIT_TOKEN: true,
}
const VAULT_LOGINS = ['VAULT_TOKEN', 'VAULT_ROLE_ID', 'VAULT_SECRET_ID']

export async function openTracker({ config, secrets }: Wiring): Promise<Tracker> {
  const youtrack = createYouTrack(config.youtrack, secrets)
  const settings = settingsFor(config, await withRetries(youtrack.me))
  return {
    youtrack,
    settings,
    redact: secrets.redact,
    readContext: createContextReader({ youtrack, seesImages: config.model.images }),
  }
}

export async function openWorker(wiring: Wiring, repository: Repository): Promise<Worker> {
  const runner = wiring.runner()
  const tracker = await openTracker(wiring)
  const account = await tracker.youtrack.me()
  if (!isOurs(tracker.settings, account)) {
    throw new UsageError(
      `YOUTRACK_TOKEN belongs to ${account}, whose claims would not count. Use the bot's or the agent's token.`,
    )
  }
  const trustedEnv = await guardEnv(repository, withoutServiceSecrets(wiring))
  return { ...runner, ...tracker, repository, checkoutId: await checkoutIdOf(repository), trustedEnv }
}

/** Drops each secret under its own name, as a file, and as a copy. */
function withoutServiceSecrets({ env, secrets }: Wiring): NodeJS.ProcessEnv {
  const own = Object.keys(MAY_BE_COPIED) as SecretName[]
  const names = new Set([...own, ...VAULT_LOGINS].flatMap((name) => [name, `${name}_FILE`]))
  const values = own.filter((name) => !MAY_BE_COPIED[name]).map((name) => secrets.get(name))
  return envWhere(env, (name, value) => !names.has(name) && !values.includes(value))
}
