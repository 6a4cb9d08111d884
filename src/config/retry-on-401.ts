import { Fault } from '../lib/errors.ts'
import type { SecretName, Secrets } from './secrets.ts'

/** A 401 may mean that the secret was rotated: reads the secrets again, and tries once more if it has changed. */
export async function retryOn401<Result>(
  secrets: Secrets,
  name: SecretName,
  request: () => Promise<Result>,
): Promise<Result> {
  const used = secrets.get(name)
  try {
    return await request()
  } catch (error) {
    if (!(error instanceof Fault && error.status === 401)) throw error
    await secrets.refresh()
    if (secrets.get(name) === used) throw error
    return request()
  }
}
