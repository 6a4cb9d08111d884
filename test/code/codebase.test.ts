import { execFileSync } from 'node:child_process'
import { rmSync, symlinkSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import fc from 'fast-check'
import { countTokens } from 'gpt-tokenizer/encoding/o200k_base'
import { beforeAll, describe, expect, test } from 'vitest'
import { type Codebase, openCheckout } from '../../src/code/index.ts'
import { decodeText } from '../../src/lib/files.ts'
import { createFixtures, pathsOf, textOf } from './support.ts'

const { folder, makeRepository, startService } = createFixtures()
const OWN_SECRET = 'the-value-of-our-own-token'
const redact = (text) => text.replaceAll(OWN_SECRET, '[secret]')
const service = startService({ redact })

const many = (count, make) => Array.from({ length: count }, (_, at) => make(at))
const source = (name, ...lines) => `export function ${name}(list) {\n${lines.map((line) => `  ${line}\n`).join('')}}\n`
const EXPORT = 'src/export/invoices.ts'
const TAX = 'src/money/rounding.ts'
const ORDERS = 'src/orders.ts'
const FILES = {
  ...Object.fromEntries(
    many(20, (at) => [
      `src/mail/letter${at}.ts`,
      source(`letter${at}`, ...many(20, (n) => `send(list.invoice, ${n})`)),
    ]),
  ),
  [EXPORT]: source('exportInvoices', '// Leaves out the cancelled invoices.', 'return toCsv(list)'),
  [TAX]: source('roundCents', "return apply('half-even', list)"),
  [ORDERS]: many(200, (at) =>
    source(`step${at}`, at === 150 ? 'refund(list.voucher)' : `carryOn(list, ${at})`, 'return list'),
  ).join(''),
  'test/export.test.ts': source('testExport', '// Leaves out the cancelled invoices.', 'exportInvoices(list)'),
  'src/basket/panel.tsx': source('Panel', "return t('Basket.discardAll')"),
  'locales/ru.json': JSON.stringify(
    { Basket: { discardAll: 'Очистить корзину' }, Mail: { send: 'Отправить' } },
    null,
    2,
  ),
  'src/windows.cs': '\ufeffclass Ledger\r\n{\r\n}\r\n',
  'src/wide.sql': Buffer.from('\ufeffSELECT ledger\r\n', 'utf16le'),
}
const shop = makeRepository(FILES)
const NO_QUERY = { title: '', text: '' }

describe('in a small shop', () => {
  let code: Codebase
  beforeAll(async () => {
    code = await service.open({ url: shop.dir, tokens: 2000 })
  })

  test.each([
    ['its words, before a test with the same', { title: 'Exported invoice is cancelled', text: '' }, EXPORT],
    ['a name that it defines', { title: 'Wrong sum on an invoice', text: 'See `round_cents`.' }, TAX],
    ['a stack trace', { title: 'Crash', text: 'at Object.run (C:\\app\\src\\money\\rounding.ts:2:9)' }, TAX],
    ['a translated text', { title: 'Кнопка очистки корзины', text: 'Очистите корзину' }, 'src/basket/panel.tsx'],
  ])('the first excerpts find a file by %s', async (_, query, path) => {
    const paths = pathsOf(await code.overview(query))
    expect(paths.find((found) => found.startsWith('src/') || found.startsWith('test/'))).toBe(path)
  })

  test('when nothing matches there are no excerpts, and the map names every file', async () => {
    const { map, excerpts } = await code.overview({ title: 'Ничего похожего', text: '"AND" NEAR(*' })
    expect(code.commits).toEqual([{ repository: 'shop', commit: shop.first }])
    expect(excerpts).toEqual([])
    expect(map.split('\n')).toEqual(
      expect.arrayContaining(['src/: orders.ts, wide.sql, windows.cs', 'src/export/: invoices.ts']),
    )
    expect(map).not.toContain('more')
  })

  test.each([
    [TAX, 'half-even'],
    [' `./SRC\\money\\Rounding.ts` ', 'half-even'],
    ['rounding.ts', 'half-even'],
    ['src/money/rounding', 'half-even'],
    ['lib/rounding.ts', 'half-even'],
    ['src/money/', 'half-even'],
    [`${ORDERS}:602`, 'refund'],
    [`${ORDERS}#L600-L603`, 'refund'],
    [`${ORDERS}:step150`, 'refund'],
    [`${ORDERS}:voucher`, 'refund'],
    [`${ORDERS}:99999`, 'step199'],
    ['refunding vouchers', 'refund'],
    ['src/windows.cs', /^class Ledger\n\{\n\}$/],
    ['src/wide.sql', /^SELECT ledger$/],
  ])('a look at %j shows %s', async (item, text) => {
    const answer = await code.look([item], [])
    expect(textOf(answer)).toMatch(text)
    expect(answer.notFound).toEqual([])
  })

  test('a long file gives an outline and what matches the issue, and crowds out no other item', async () => {
    const answer = await code.look([ORDERS, TAX, 'src/gone.ts'], [], { title: 'Refund a voucher', text: '' })
    for (const part of ['function step1(', 'refund(list.voucher)', 'half-even']) expect(textOf(answer)).toContain(part)
    expect(answer.notFound).toEqual(['src/gone.ts'])
    expect(pathsOf(await code.look(['src/mail'], []))).toHaveLength(20)
  })

  test('excerpts are the lines that they claim to be, keep to the tokens, and repeat nothing', async () => {
    const word = fc.constantFrom('invoice', 'send', 'step7', 'list', ORDERS, `${ORDERS}:300`, 'src/mail', EXPORT)
    const words = fc.array(fc.oneof(word, word, fc.string()), { maxLength: 5 })
    const tokensOf = (excerpts) =>
      countTokens(excerpts.map((one) => `${one.path}:${one.firstLine}-${one.lastLine}\n${one.text}`).join('\n'))
    const property = fc.asyncProperty(fc.integer({ min: 1, max: 3000 }), words, words, async (tokens, title, items) => {
      const sized = await service.open({ url: shop.dir, tokens })
      const { map, excerpts } = await sized.overview({ title: title.join(' '), text: '' })
      const looked = (await sized.look(items, excerpts)).excerpts
      expect(countTokens(map) + tokensOf(excerpts)).toBeLessThanOrEqual(tokens)
      expect(tokensOf(looked)).toBeLessThanOrEqual(tokens / 2)
      const lines = [...excerpts, ...looked].flatMap(({ path, firstLine, lastLine, text }) => {
        expect(text).toBe(
          decodeText(Buffer.from(FILES[path]))
            .split('\n')
            .slice(firstLine - 1, lastLine)
            .join('\n'),
        )
        return many(lastLine - firstLine + 1, (at) => `${path}:${firstLine + at}`)
      })
      expect(new Set(lines).size).toBe(lines.length)
    })
    await fc.assert(property, { seed: 1, numRuns: 25 })
  })
})

test('secrets, skipped files and whatever is outside the commit are never shown', async () => {
  const hidden = source('ledger', "return 'HIDDEN'")
  const unread = {
    '.env': hidden,
    'deploy/server.key': hidden,
    'private/.deep/pay.ts': hidden,
    'src/dump.sql': hidden,
    'app/(admin)/[...all]/page.tsx': hidden,
    'src/old/legacy/a.ts': hidden,
    'src/app.min.js': hidden,
    'src/bundle.js': hidden.replaceAll('\n', ' ').repeat(100),
    'src/api.pb.go': `// Code generated by protoc. DO NOT EDIT.\n${hidden}`,
    'src/blob.dat': `\0${hidden}`,
    'src/huge.ts': hidden.repeat(25_000),
  }
  const connect = source(
    'ledger',
    "open('amqp://shop:HIDDEN-7x@queue')",
    `${'x '.repeat(193)}${OWN_SECRET}`,
    'readable()',
  )
  const repo = makeRepository({ ...unread, 'src/connect.ts': connect, 'src/removed.ts': hidden })
  const outside = join(folder(), 'notes.ts')
  writeFileSync(outside, hidden)
  symlinkSync(outside, join(repo.dir, 'src/link.ts'))
  symlinkSync('../.env', join(repo.dir, 'src/settings.ts'))
  repo.commit({ 'src/removed.ts': null })
  repo.git('update-index', '--add', '--cacheinfo', `160000,${repo.first},module`)
  repo.git('commit', '--quiet', '--message', 'Add a submodule')
  repo.write({ 'src/untracked.ts': hidden })

  const code = await service.open({
    url: repo.dir,
    exclude: ['/private/', '*.sql', 'legacy', 'app/(admin)/[...all]/**'],
  })
  const elsewhere = [
    outside,
    '../shop/.env',
    'src/link.ts',
    'src/settings.ts',
    'src/untracked.ts',
    'module',
    `${repo.first}:src/removed.ts`,
  ]
  const items = [...Object.keys(unread), ...elsewhere]
  expect(await code.look(items, [])).toEqual({ excerpts: [], notFound: items })
  const overview = await code.overview({ title: 'ledger', text: items.join('\n') })
  expect(overview.map).toBe('src/: connect.ts')
  for (const answer of [overview, await code.look(['ledger', 'src'], [])]) {
    expect(textOf(answer)).toContain('readable()')
    expect(textOf(answer)).not.toMatch(/HIDDEN|the-value/)
  }
})

test('a push is searched, an open codebase keeps its commit, and the way to a commit does not matter', async () => {
  const repo = makeRepository({ 'a.ts': source('a', 'walrus()'), 'b.ts': source('b', 'otter(walrus)'), 'c.ts': 'seal' })
  const query = { title: 'walrus otter', text: '' }
  const before = await service.open({ url: repo.dir })
  const first = await before.overview(query)
  repo.commit({ 'a.ts': null, 'b.ts': source('b', 'heron()'), 'd.ts': source('d', 'walrus()') })
  expect(pathsOf(await (await service.open({ url: repo.dir, refresh: '1ms' })).overview(query))).toEqual(['d.ts'])
  expect(await before.overview(query)).toEqual(first)
  expect(await (await service.open({ url: repo.dir }, { commit: repo.first })).overview(query)).toEqual(first)
  expect((await service.open({ url: repo.dir }, { commit: 'abc123' })).unread[0].reason).toContain('no commit "abc123"')
})

test('of several repositories each is searched, and one that is missing or too large is named', async () => {
  const web = makeRepository({ [TAX]: 'the twin' })
  const large = makeRepository({ 'a.ts': 'x\n'.repeat(2 ** 19) }, 'large')
  const blob = large.git('rev-parse', 'HEAD:a.ts')
  const input = many(301, (at) => `100644 ${blob}\tcopies/${at}.ts\n`).join('')
  execFileSync('git', ['update-index', '--index-info'], { cwd: large.dir, input })
  large.git('commit', '--quiet', '--message', 'Grow')

  const code = await service.open([shop.dir, web.dir, join(folder(), 'gone.git'), large.dir].map((url) => ({ url })))
  expect(code.unread).toEqual([
    { repository: 'gone', reason: 'There is no git repository at that address. Check repository.url.' },
    { repository: 'large', reason: expect.stringMatching(/too large.*302 MB.*repository\.exclude/) },
  ])
  expect((await code.overview(NO_QUERY)).map).toMatch(
    /^Repository shop:\n.*\n\nRepository shop-2:\nsrc\/money\/: rounding.ts$/s,
  )
  const { excerpts } = await code.look([TAX], [])
  expect(excerpts.map(({ repository }) => repository)).toEqual(['shop', 'shop-2'])
  expect(textOf(await code.look([TAX], excerpts.slice(0, 1)))).toBe('the twin')
})

test('a checkout is read as it is on disk, without ignored files or links', async () => {
  const repo = makeRepository({ 'a.ts': 'one\n', 'lib/b.ts': 'two\n', '.gitignore': 'build\n' })
  const checkout = await openCheckout(repo.dir, { redact, exclude: ['private'] })
  expect(await checkout.read('a.ts')).toBe('one\n')

  const outside = makeRepository({ 'b.ts': 'walrus' })
  rmSync(join(repo.dir, 'lib'), { recursive: true })
  symlinkSync(outside.dir, join(repo.dir, 'lib'))
  const unread = { 'build/c.ts': 'walrus', '.env': 'walrus', 'private/d.ts': 'walrus' }
  repo.write({ ...unread, 'a.ts': `walrus ${OWN_SECRET}\r\n`, 'new.ts': 'walrus', 'empty.ts': '' })
  expect(pathsOf(await checkout.overview({ title: 'walrus', text: '' })).sort()).toEqual(['a.ts', 'new.ts'])
  expect([await checkout.read('a.ts'), await checkout.read('empty.ts')]).toEqual(['walrus [secret]\n', ''])
  for (const path of ['lib/b.ts', ...Object.keys(unread)]) expect(await checkout.read(path)).toBeUndefined()
})

test('a short map names the English translation file beside the one that the issue quotes', async () => {
  const others = many(200, (at) => [`src/part${at}.ts`, source(`part${at}`, 'return list')])
  const { dir } = makeRepository({
    ...Object.fromEntries(others),
    'messages/de-DE.json': '{ "total": "Summe" }',
    'messages/en-US.json': '{ "total": "Sum" }',
    'messages/ru-RU.json': '{ "total": "Итого" }',
  })
  const code = await service.open({ url: dir, tokens: 600 })
  const { map } = await code.overview({ title: 'Итого', text: '' })
  expect(map).toContain('messages/: en-US.json, ru-RU.json, +1 more')
})
