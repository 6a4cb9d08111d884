import { generateKeyPairSync } from 'node:crypto'
import fc from 'fast-check'
import { expect, test } from 'vitest'
import { findSecrets, isSecretFile, maskSecrets } from '../../src/lib/secret-scan.ts'

// Made up, and put together here so that no scanner takes this file for a leak.
const RANDOM = 'q7Zk2Lm9Xw4Rt8Vb3Nc6Hd1Jf5Gs0PaYe7Uo2Ti9'
const PEM = generateKeyPairSync('ec', { namedCurve: 'P-256' }).privateKey.export({ type: 'pkcs8', format: 'pem' })
const KEY_LINE = PEM.split('\n')[2]

const CERTAIN = [
  ['a GitHub token', `use('ghp_${RANDOM.slice(0, 36)}')`, RANDOM.slice(20, 36)],
  ['a GitLab token', `use('glpat-${RANDOM.slice(0, 20)}')`, RANDOM.slice(0, 20)],
  ['the end of an AWS key', `AWS_SECRET_ACCESS_KEY ${'=>'} ${RANDOM}`, RANDOM.slice(-8)],
  ['a password in a URL', `open('amqp://shop:${RANDOM.slice(0, 12)}@queue.internal/')`, RANDOM.slice(0, 12)],
  ['a password with an @ and no user', `redis://:a@${RANDOM.slice(0, 12)}@cache`, RANDOM.slice(0, 12)],
  ['a password that starts with an escape', `mysql://app:%24${RANDOM.slice(0, 12)}@db`, RANDOM.slice(0, 12)],
  ['a token that a comment exempts', `ghp_${RANDOM.slice(0, 36)} // secretlint-disable-line`, RANDOM.slice(0, 36)],
  ['a private key', PEM, KEY_LINE],
  ['a private key with CRLF', PEM.replaceAll('\n', '\r\n'), KEY_LINE],
  ['a private key in JSON', JSON.stringify({ key: PEM }), KEY_LINE],
  ['a private key in joined strings', PEM.replace(/.+/g, '  "$&\\n" +'), KEY_LINE],
  ['a private key with no end', PEM.replace(/-----END.*/, ''), KEY_LINE],
]

test.each(CERTAIN)('%s is found by its line, and masked', async (_, code, secret) => {
  const text = `first()\n${code}\n(last)`
  const findings = await findSecrets(text)
  expect(findings).toEqual([{ kind: expect.any(String), line: 2 }])
  expect(JSON.stringify(findings)).not.toContain(secret)
  const masked = await maskSecrets(text)
  expect(masked).not.toContain(secret)
  expect(masked.split('\n')).toHaveLength(text.split('\n').length)
  expect(masked).toMatch(/^first\(\)\n.*\n\(last\)$/s)
})

test.each([
  ['postgres://app:secret@db/app', 'postgres://app:[secret]@db/app'],
  ['jdbc:mysql://db/app?user=app&password=swordfish&ssl=1', 'jdbc:mysql://db/app?user=app&password=[secret]&ssl=1'],
  ['const password = "hunter2hunter2"', 'const password = "[secret]"'],
  ['password: CorrectHorseBattery', 'password: [secret]'],
  ['{"pwd": "correct-horse-battery"}', '{"pwd": "[secret]"}'],
  ['<p>token: k3yk3yk3yk3y</p>', '<p>token: [secret]</p>'],
  ['<p>/login?password=swordfish</p>', '<p>/login?password=[secret]</p>'],
  ['  api_key: k3yk3yk3yk3y', '  api_key: [secret]'],
  ['Server=db;Password=Tr0ub4dor;Pooling=true', 'Server=db;Password=[secret];Pooling=true'],
])('%s is masked, but refuses no commit', async (text, masked) => {
  expect([await maskSecrets(text), await findSecrets(text)]).toEqual([masked, []])
})

test.each([
  'postgres://app:$DB_PASSWORD@db/app',
  'https://example.com:8443/users/@ann',
  'const token = readToken(request)',
  'password = hashedUserPassword',
  '  password: SecureString',
  '"password": "Enter your password"',
  `if (pem.startsWith('-----BEGIN ${'PRIVATE'} KEY-----')) return parse(pem)`,
])('%s is left alone', async (text) => {
  expect([await maskSecrets(text), await findSecrets(text)]).toEqual([text, []])
})

test('whatever surrounds secrets, they are masked and the lines keep their numbers', async () => {
  const part = fc.oneof(fc.string({ unit: 'grapheme' }), fc.constantFrom(...CERTAIN.map(([, code]) => code)))
  const property = fc.asyncProperty(fc.array(part, { maxLength: 6 }), async (parts) => {
    const text = parts.join('\n')
    const masked = await maskSecrets(text)
    expect(masked.split('\n')).toHaveLength(text.split('\n').length)
    for (const [, , secret] of CERTAIN) expect(masked).not.toContain(secret)
  })
  await fc.assert(property, { seed: 1, numRuns: 60 })
})

test('files of secrets are told by their names', () => {
  const secret = `.env api/.env.production .ENV.local prod.env .envrc deploy/server.key tls/site.pem id_ed25519 .netrc
    .aws/credentials config/secrets.yml config/credentials.yml.enc secrets/db_password prod.tfvars service-account.json`
  const plain = `.env.example .env.local.sample src/env.ts .environment.md id_ed25519.pub src/secrets.ts docs/secrets.md
    src/secrets/vault.ts secrets.example.yml src/keyboard.ts`
  expect(secret.split(/\s+/).filter((path) => !isSecretFile(path))).toEqual([])
  expect(plain.split(/\s+/).filter(isSecretFile)).toEqual([])
})
