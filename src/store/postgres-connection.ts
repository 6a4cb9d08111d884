// What the queue, the tables and `doctor` share: how to connect to PostgreSQL, and what its errors mean.
import { Fault, messageOf, UsageError } from '../lib/errors.ts'

/** By SQLSTATE class or code (https://www.postgresql.org/docs/current/errcodes-appendix.html), or by Node's code. */
const REMEDIES: [RegExp, string][] = [
  [
    /^28000 .*(no encryption|SSL off|SSL connection is required)/,
    'If it needs TLS, add sslmode=verify-full to the URL.',
  ],
  [/^28/, 'Check the user and the password.'],
  [/^3D000 /, 'Create the database, or correct its name.'],
  [/^42501 /, 'Make the user the owner of the database.'],
  [/^(42P01|3F000) /, 'Restore a backup, or restart the service if the database is new and empty.'],
  [/^25006 /, 'Point the URL at the primary server. A managed database also turns read-only when its disk is full.'],
  [/^53100 /, "Free some space on the database server's disk."],
  [/^XX00[12] /, 'Its data is damaged. Restore a backup.'],
  [/^ERR_TLS_CERT_ALTNAME_INVALID /, "Use the host name that is in the server's certificate."],
  [
    /^(\w*SELF_SIGNED\w*|UNABLE_TO_VERIFY_LEAF_SIGNATURE|UNABLE_TO_GET_ISSUER\w*) /,
    "The server's certificate is checked, also with sslmode=require. Download your provider's CA certificate and add " +
      'sslrootcert=/path/to/ca.pem to the URL. To encrypt without checking who answers, use sslmode=no-verify.',
  ],
  [/^E(NOENT|ACCES|ISDIR) .*\b(open|read)\b/, 'Check the files that sslrootcert, sslcert and sslkey name in the URL.'],
  [/does not support SSL/, 'Turn TLS on at the server, or use sslmode=disable on a trusted network.'],
]
const OUTAGE_REMEDY = 'Check that PostgreSQL is running, and that the host, port and sslmode are right.'

/** The SQLSTATEs that a wrong query causes: bad data, a broken constraint, or bad SQL other than a right or a table. */
const OUR_MISTAKE = /^(0A|2[123]|42(?!501|P01)|54)/

/** Connections are replaced now and then, since after a failover the old ones may lead to a read-only server. */
const POOL = { keepAlive: true, connectionTimeoutMillis: 10_000, maxLifetimeSeconds: 60 }

/** The options for a pool on `DATABASE_URL`. */
export function poolOptions(url: string) {
  // `pg` reads any other text as a path on a host named `base`. It allows an empty host, for a socket.
  if (!/^postgres(ql)?:\/\//i.test(url) || !URL.canParse(url.replace('@/', '@socket/'))) {
    throw new UsageError(
      'DATABASE_URL must look like postgres://user:password@host:5432/database, with the password percent-encoded.',
    )
  }
  return { ...POOL, connectionString: withExplicitTls(url) }
}

function withExplicitTls(url: string): string {
  // To psql, `system` means the usual public CAs. `pg` would look for a file of that name.
  const withCa = url.replace(/(?<=[?&])sslrootcert=system\b/, 'sslmode=verify-full')
  if (/[?&]uselibpqcompat=true\b/.test(url)) return withCa
  // `pg` treats these modes as verify-full, but prints a long warning that its next version will check less.
  return withCa.replace(/(?<=[?&]sslmode=)(prefer|require|verify-ca)\b/, 'verify-full')
}

/** Says what went wrong with PostgreSQL and how to mend it. The URL stays out, since it holds the password. */
export function databaseFault(error: unknown): Fault {
  if (error instanceof Fault) return error
  // pg-boss reports a worker's error as a plain object. When every address of a host refuses, there is only a code.
  const { code = '', message = messageOf(error) } = Object(error) as { code?: string; message?: string }
  const reason = message.replace(/ \(Queue: .*/, '') || code
  const remedy = REMEDIES.find(([pattern]) => pattern.test(`${code} ${reason}`))?.[1]
  const text = `Cannot use the database in DATABASE_URL: ${reason}. ${remedy ?? OUTAGE_REMEDY}`
  return new Fault('database', text, { transient: !remedy })
}

/** A `Fault` if the database or the way to it is to blame, and else the error itself. */
export function explainQueryError(error: unknown): unknown {
  const isOurs = error instanceof TypeError || OUR_MISTAKE.test(Object(error).code)
  return isOurs ? error : databaseFault(error)
}
