import type { Config } from './schema.ts'
import { requireSecret, type Secrets, type SecretsSnapshot } from './secrets.ts'
import { Redactor } from './secrets-redactor.ts'

/**
 * The secrets for a second thread. Only the first reads the sources, since a Vault login may work just once. It sends
 * a snapshot for `update` after each read, and `refresh` asks it for a read.
 */
export function copyOfSecrets(config: Config, first: SecretsSnapshot, refresh: Secrets['refresh']) {
  const redactor = new Redactor()
  let values = first.values
  function update(snapshot: SecretsSnapshot): void {
    for (const secret of snapshot.seen) redactor.add(secret)
    values = snapshot.values
  }
  update(first)

  const secrets: Secrets = {
    get: (name) => values.get(name),
    require: (name) => requireSecret(config, name, values.get(name)),
    refresh,
    redact: redactor.redact,
    close: () => {},
  }
  return { ...secrets, update }
}
