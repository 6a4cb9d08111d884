import { rmSync, writeFileSync } from 'node:fs'
import fc from 'fast-check'
import { describe, expect, test, vi } from 'vitest'
import { Redactor } from '../../src/config/secrets-redactor.ts'
import { UsageError } from '../../src/lib/errors.ts'
import { open, tempFile } from './secrets-rig.ts'

describe('the environment and files', () => {
  test('a variable beats its file, and a blank one is unset', async (context) => {
    const file = tempFile(context, 'from-file')
    const env = { YOUTRACK_TOKEN: 'from-env', YOUTRACK_TOKEN_FILE: file, ADMIN_TOKEN: ' ', ADMIN_TOKEN_FILE: file }
    const { get, require } = await open(context, env)
    expect([get('YOUTRACK_TOKEN'), get('ADMIN_TOKEN'), get('ALERT_URL')]).toEqual(['from-env', 'from-file', undefined])
    expect(() => require('WEBHOOK_TOKEN')).toThrow(UsageError)
    expect(() => require('WEBHOOK_TOKEN')).toThrow('WEBHOOK_TOKEN_FILE')
  })

  test.for([Buffer.from('\ufeffperm:abc\r\n\r\n'), Buffer.from('\ufeffperm:abc\r\n', 'utf16le')])(
    'a file saved on Windows gives the same secret (%#)',
    async (bytes, context) => {
      const { get } = await open(context, { YOUTRACK_TOKEN_FILE: tempFile(context, bytes) })
      expect(get('YOUTRACK_TOKEN')).toBe('perm:abc')
    },
  )

  test('a missing file or one of several lines is a usage error that shows no secret', async (context) => {
    const failureOf = (file) => open(context, { OPENAI_API_KEY_FILE: file }).catch((error) => error)
    const errors = [await failureOf('sk-set-by-mistake'), await failureOf(tempFile(context, 'sk-one\nsk-two'))]
    expect(errors).toEqual([expect.any(UsageError), expect.any(UsageError)])
    expect(errors[0].message).toBe('Check OPENAI_API_KEY_FILE. There is no such file.')
    expect(errors[1].message).toMatch(/^Check OPENAI_API_KEY_FILE\. \S+ holds several lines/)
  })

  test('refresh takes a rotated file, and keeps the value while the file is empty or gone', async (context) => {
    const file = tempFile(context, 'first-token')
    const { get, refresh, redact } = await open(context, { YOUTRACK_TOKEN_FILE: file })
    for (const change of [
      () => writeFileSync(file, 'second-token'),
      () => writeFileSync(file, ''),
      () => rmSync(file),
    ]) {
      change()
      await refresh()
      expect(get('YOUTRACK_TOKEN')).toBe('second-token')
    }
    expect(redact('first-token, second-token')).toBe('[secret], [secret]')
  })

  test('files are read again every five minutes, until close', async (context) => {
    vi.useFakeTimers()
    context.onTestFinished(() => void vi.useRealTimers())
    const file = tempFile(context, 'first')
    const { get, close } = await open(context, { WEBHOOK_TOKEN_FILE: file })
    writeFileSync(file, 'second')
    await vi.advanceTimersByTimeAsync(300_000)
    expect(get('WEBHOOK_TOKEN')).toBe('second')
    close()
    expect(vi.getTimerCount()).toBe(0)
  })
})

describe('redaction', () => {
  function redactorOf(...secrets) {
    const redactor = new Redactor()
    for (const secret of secrets) redactor.add(secret)
    return redactor.redact
  }

  test.for([
    'postgres://triage:p%40ss%22word@db/triage',
    'postgresql://db/triage?user=triage&password=p%40ss%22word&sslmode=require',
  ])('the password of %s is blanked, as written and decoded', async (url, context) => {
    const { redact } = await open(context, { DATABASE_URL: url })
    expect(redact(`${url} p%40ss%22word p@ss"word p@ss\\"word triage`)).toBe(`${'[secret] '.repeat(4)}triage`)
  })

  test('a secret under eight characters is left, and overlapping ones go whole', () => {
    const redact = redactorOf('1234567', 'abcdefgh', 'abcdefghij', 'ij-klmnop')
    expect(redact('1234567 abcdefghij-klmnop abcdefghabcdefgh.')).toBe('1234567 [secret] [secret][secret].')
  })

  test('no secret survives in text, in JSON or in JSON within JSON, and the rest is kept', () => {
    const secret = fc.string({ unit: fc.constantFrom(...'XY"\\$.*(%/я\t'), minLength: 6 }).map((text) => `Q${text}Z`)
    const property = fc.property(fc.array(secret, { minLength: 1, maxLength: 5 }), (secrets) => {
      const redact = redactorOf(...secrets)
      const text = `before ${secrets.join(' and ')} after`
      const expected = `before ${secrets.map(() => '[secret]').join(' and ')} after`
      expect(redact(text)).toBe(expected)
      expect(JSON.parse(redact(JSON.stringify(text)))).toBe(expected)
      expect(JSON.parse(JSON.parse(redact(JSON.stringify(JSON.stringify(text)))))).toBe(expected)
    })
    fc.assert(property, { seed: 4, numRuns: 300 })
  })
})
