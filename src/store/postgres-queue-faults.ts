import { Fault, messageOf, UsageError } from '../lib/errors.ts'

/** By SQLSTATE class or code: https://www.postgresql.org/docs/current/errcodes-appendix.html */
const REMEDIES: [RegExp, string][] = [
  [/^28/, 'Check the user and the password.'],
  [/^3D000$/, 'Create the database, or correct its name.'],
  [/^42501$/, 'Make the user the owner of the database.'],
]

/** `pg` reads any other text as a path on a host named `base`. */
export function checkDatabaseUrl(url: string): void {
  // `pg` allows an empty host, for a socket.
  if (/^postgres(ql)?:\/\//i.test(url) && URL.canParse(url.replace('@/', '@socket/'))) return
  throw new UsageError(
    'DATABASE_URL must look like postgres://user:password@host:5432/database, with the password percent-encoded.',
  )
}

/** Says what went wrong with PostgreSQL and how to mend it. The URL stays out, since it holds the password. */
export function databaseFault(error: unknown): Fault {
  // pg-boss reports a worker's error as a plain object. When every address of a host refuses, there is only a code.
  const { code = '', message = messageOf(error) } = Object(error) as { code?: string; message?: string }
  const reason = message.replace(/ \(Queue: .*/, '') || code
  const remedy = REMEDIES.find(([codes]) => codes.test(code))?.[1]
  const advice = remedy ?? 'Check that PostgreSQL is running, and that the host, port and sslmode are right.'
  return new Fault('database', `Cannot use the database in DATABASE_URL: ${reason}. ${advice}`, { transient: !remedy })
}
