/** Where a secret stands. It never holds the value, so it is safe to log and to post. */
export interface SecretFinding {
  kind: string
  line: number
}

interface Span {
  kind: string
  start: number
  end: number
}

const BLANK = '[secret]'

const SECRET_FILES = [
  /(^|\/)\.env(rc)?([./_-].*)?$/,
  /\.(env|env\.(local|prod|production|staging))$/,
  /\.(pem|key|p8|p12|pfx|pkcs12|jks|keystore|ppk|kdbx|gpg|keytab|ovpn|tfvars|tfvars\.json|tfstate|tfstate\.backup)$/,
  /(^|\/)id_(rsa|dsa|ecdsa|ed25519)[\w-]*$/,
  /(^|\/)([._]netrc|\.pgpass|\.pypirc|\.git-credentials|\.?htpasswd|\.vault-token|\.dockercfg|\.s3cfg|\.my\.cnf)$/,
  /(^|\/)(\.ssh\/.*|\.aws\/.*|\.gnupg\/.*|\.docker\/config\.json|\.kube\/config|kubeconfig)$/,
  /(^|[/._-])(secrets?|credentials)(\.[\w-]+)?\.(json|ya?ml|toml|ini|properties|conf|txt|enc)$/,
  /(^|\/)\.?(secrets?|credentials)(\/[\w-]+(\.txt)?)?$/,
  /(^|\/)(service[_-]?account|client_secret)[\w.-]*\.json$/,
]
const SAMPLE_FILE = /[./_-](example|sample|template|dist)(\.\w+)?$/

/** Whether a file's name says that it exists to hold secrets. Samples such as `.env.example` do not. */
export function isSecretFile(path: string): boolean {
  const name = `/${path.toLowerCase()}`
  const isSample = SAMPLE_FILE.test(name) && !/\.(pem|key)$/.test(name)
  return !isSample && SECRET_FILES.some((pattern) => pattern.test(name))
}

const URL_PASSWORD = /:\/\/[^\s:/'"`]{0,200}:(?<value>[^\s/'"`]{1,200})@[\w[$%{]/dg

/** What Secretlint's preset lacks, or finds only in its usual layout. */
const CERTAIN: Record<string, RegExp> = {
  'private key':
    /-----BEGIN [A-Z0-9 ]*PRIVATE KEY(?: BLOCK)?-----[\s\S]{0,200}?[A-Za-z0-9+/]{40}(?:[\s\S]{0,16000}?-----END [A-Z0-9 ]*-----|[A-Za-z0-9+/=\s\\]*)/dg,
  'AWS access key': /\b(?:AKIA|ASIA)(?!\w*EXAMPLE)[A-Z0-9]{16}\b/dg,
  'GitLab token': /\bgl(?:pat|dt|rt)-[\w.-]{20,}/dg,
  'Google API key': /\bAIza[\w-]{35}/dg,
  'Stripe key': /\b[sr]k_live_\w{20,}/dg,
  'Vault token': /\bhv[sb]\.[\w-]{24,}/dg,
  'YouTrack token': /\bperm[:-][\w=]+\.[\w=]+\.\w{20,}/dg,
}

/** These also match test data. That is reason enough to hide them, but not to refuse a commit. */
const LIKELY: Record<string, RegExp> = {
  'password in a URL': URL_PASSWORD,
  'password in a query': /[?&;]password=(?<value>(?:(?!<\/)[^\s&;'"`]){1,2000})/dgi,
  'JSON web token': /\beyJ[\w-]{10,4000}\.eyJ[\w-]{10,}\.[\w-]{10,}/dg,
  'authorization header': /\b(?:Bearer|Basic) (?<value>(?=[\w.~+/-]{0,200}\d)[\w.~+/-]{16,}=*)/dg,
  'quoted credential':
    /(?:password|passwd|pwd|secret|token|(?:api|secret|access|private)[_-]?key)["']?[ \t]*(?::=|=>|[:=])[ \t]*["'`](?<value>(?=[^\s"'`]{0,200}\d)[^\s"'`]{8,})["'`]/dgi,
  'credential in a setting':
    /(?:password|passwd|pwd|secret|token|_auth|(?:api|secret|access|private)[_-]?key)(?:=|: | = )(?<value>(?=[\w+/!@#%^*~-]{0,200}\d)[\w+/!@#%^*~-]{8,200}=*)(?=[;&"'`]|[ \t]*(?:$|<\/))/dgim,
  // In code, a shorter value or one that says "password" is mostly the name of a type or a variable.
  'password with no digit':
    /(?:password|passwd|pwd)["']?(?:=|: | = )["']?(?<value>(?![\w!@#%^*~-]{0,200}(?:pass|pwd))[a-z!@#%^*~-]{14,200})(?=["']|[ \t]*(?:$|<\/))/dgim,
}

/** What stands for a value in a template, such as `$DB_PASSWORD`, `%s` or `<password>`. */
const VARIABLE = /^(\$([A-Z_]+|[a-z_]+)|%(\(\w+\))?s|%[A-Z_]+%|<.*>|\{.*\}|\[.*\]|\*+)$|[$#]\{|\$\(|\{\{/
const PLAIN_WORD = /^([a-z_-]{1,16}|[A-Z_]+)\d{0,3}$/

function spansOf(text: string, patterns: Record<string, RegExp>): Span[] {
  return Object.entries(patterns).flatMap(([kind, pattern]) =>
    [...text.matchAll(pattern)].flatMap(({ groups, indices }) => {
      const range = indices?.groups?.value ?? indices?.[0]
      return range && !VARIABLE.test(groups?.value ?? '') ? [{ kind, start: range[0], end: range[1] }] : []
    }),
  )
}

/** Leaves out what tests and manuals write, such as `postgres://app:secret@db`. */
function realUrlPasswords(text: string): Span[] {
  return spansOf(text, { 'password in a URL': URL_PASSWORD }).filter(
    ({ start, end }) => !PLAIN_WORD.test(text.slice(start, end)),
  )
}

const SKIPPED_RULES = [
  // It obeys a "secretlint-disable" comment, which whoever wrote the secret could have written too.
  'filter-comments',
  // URL_PASSWORD covers every scheme, and leaves the host readable.
  'basicauth',
  'database-connection-string',
].map((name) => `@secretlint/secretlint-rule-${name}`)

async function loadSecretlint() {
  const [{ lintSource }, preset, { secretLintProfiler }] = await Promise.all([
    import('@secretlint/core'),
    import('@secretlint/secretlint-rule-preset-recommend'),
    import('@secretlint/profiler'),
  ])
  // The profiler has no switch, and keeps every mark of every scan for the life of the process.
  secretLintProfiler.mark = () => {}
  const rules = preset.rules.filter(({ meta }) => !SKIPPED_RULES.includes(meta.id))
  const config = { rules: rules.map((rule) => ({ id: rule.meta.id, rule })) }
  return (content: string) =>
    lintSource({ source: { content, filePath: 'text', contentType: 'text' }, options: { config } })
}

let secretlint: ReturnType<typeof loadSecretlint> | undefined

async function secretlintSpans(text: string): Promise<Span[]> {
  secretlint ??= loadSecretlint()
  const { messages } = await (await secretlint)(text)
  return messages.map(({ messageId, range: [start, end], data }) => {
    // Some rules report a range that starts at the secret's name, and so ends before the secret does.
    const ends = Object.values(data ?? {}).map((value) => {
      const at = typeof value === 'string' ? text.slice(start, end + 200).indexOf(value) : -1
      return at < 0 ? end : start + at + String(value).length
    })
    return { kind: messageId, start, end: Math.max(end, ...ends) }
  })
}

/** In order, with those that overlap joined. */
function joined(spans: Span[]): Span[] {
  const result: Span[] = []
  for (const span of spans.toSorted((a, b) => a.start - b.start)) {
    const last = result.at(-1)
    if (last && span.start < last.end) last.end = Math.max(last.end, span.end)
    else result.push({ ...span })
  }
  return result
}

/** The secrets in a text that are certain enough to refuse a commit for. Lines count from 1. */
export async function findSecrets(text: string): Promise<SecretFinding[]> {
  const spans = joined([...spansOf(text, CERTAIN), ...realUrlPasswords(text), ...(await secretlintSpans(text))])
  return spans.map(({ kind, start }) => ({ kind, line: text.slice(0, start).split('\n').length }))
}

/** Blanks out what `findSecrets` finds, and what only looks like a secret. Every line keeps its number. */
export async function maskSecrets(text: string): Promise<string> {
  const spans = joined([...spansOf(text, CERTAIN), ...spansOf(text, LIKELY), ...(await secretlintSpans(text))])
  let masked = ''
  let done = 0
  for (const { start, end } of spans) {
    masked += text.slice(done, start) + text.slice(start, end).replace(/[^\r\n]+/g, BLANK)
    done = end
  }
  return masked + text.slice(done)
}
