import { Redactor } from '../../config/secrets-redactor.ts'
import { findSecrets, maskSecrets } from '../../lib/secret-scan.ts'

/** For the variables that an agent is given, which are few and likely to be secret. */
const MAY_BE_SECRET = /key|token|secret|passw|credential|authorization|(?:^|_)(?:auth|pass|pat)$/i
/** For all others, where a wider match would take settings such as KEYBOARD_LAYOUT. */
const IS_SECRET = /(?:^|_)(?:(?:api)?key|token|secret|password|passwd|pass|pat)$/i
/** The login in a proxy's or a database's address. The password alone is too often a plain word, such as `postgres`. */
const LOGIN_IN_URL = /(?<=:\/\/)[^/:]*:[^/]+(?=@)|(?<=[?&])password=[^&]+/

type Redact = (text: string) => string

/** Plans and results are committed and posted, so the secrets in the runner's environment are blanked as ours are. */
export function redactorFor(env: NodeJS.ProcessEnv, givenToAgent: string[], redact: Redact): Redact {
  const own = new Redactor()
  for (const [name, value] of Object.entries(env)) {
    const isSecret = (givenToAgent.includes(name) ? MAY_BE_SECRET : IS_SECRET).test(name)
    own.add(isSecret ? value : value?.match(LOGIN_IN_URL)?.[0])
  }
  return (text) => own.redact(redact(text))
}

/** Blanks the known secrets, and those that the scanner finds. A text that only has test data such as a password stays. */
export async function withoutSecrets(text: string, redact: Redact): Promise<string> {
  const redacted = redact(text)
  return (await findSecrets(redacted)).length ? maskSecrets(redacted) : redacted
}
