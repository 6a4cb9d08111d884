// One file, so that all the cases share one decoder process.
import { execFileSync } from 'node:child_process'
import { setTimeout as sleep } from 'node:timers/promises'
import { createMultibyteEncoder } from '@exodus/bytes/multi-byte.js'
import { createSinglebyteEncoder } from '@exodus/bytes/single-byte.js'
import { strFromU8, strToU8, unzipSync, zipSync } from 'fflate'
import sharp from 'sharp'
import { describe, expect, test } from 'vitest'
import { createDecoder } from '../../src/attachments/decoder.ts'
import { createFileReader } from '../../src/attachments/read.ts'
import { attachment, colourAt, draw, pdf, plain, read, sample, sizes } from './rig.ts'

const RED = [1, 0, 0]
const MIB = 2 ** 20

describe('text', () => {
  const ENGLISH = '10:15:02 INFO The request for the list of invoices was handled\n'.repeat(40)

  test.each([
    ['windows-1251', 'Ошибка выгрузки: не удалось записать итоговую сумму'],
    ['windows-1251', 'Иванов;Москва;Счёт №5'],
    ['windows-1251', 'Помилка: файл не знайдено, її немає'],
    ['windows-1252', 'Größe der Datei überschritten – 5 €'],
    ['windows-1252', 'Échec de l’export, réessayez'],
    ['windows-1252', 'Não foi possível: ação'],
    ['windows-1252', 'año;dirección;señal'],
    ['windows-1252', 'café'],
    ['windows-1252', 'Les accès n’ont pas été commités'],
    ['windows-1254', 'Hiçbir şeyi değiştirmedi'],
    ['windows-1252', 'It’s “done” at 25°C for £5'],
    ['windows-1250', 'Błąd: nie można zapisać pliku, spróbuj później'],
    ['windows-1254', 'Dosya bulunamadı, lütfen işlemi değiştirin'],
    ['shift_jis', '請求書は税込み金額で出力すること'],
    ['shift_jis', 'ファイルが見つかりません'],
    ['shift_jis', '東京都;山田太郎'],
    ['gb18030', '导出失败，找不到指定的文件'],
    ['euc-kr', '파일을 찾을 수 없습니다'],
    ['ibm866', 'Отказано в доступе'],
    ['koi8-r', 'Отказано в доступе'],
    ['windows-1253', 'Σφάλμα: το αρχείο δεν βρέθηκε στον φάκελο'],
    ['windows-1256', 'خطأ: لم يتم العثور على الملف'],
    ['big5', '匯出失敗，找不到指定的檔案'],
    ['euc-jp', '請求書は税込み金額で出力すること'],
  ])('one line in %s is read in an English log: %s', async (encoding, line) => {
    const encode = (/^(windows|ibm|koi)/.test(encoding) ? createSinglebyteEncoder : createMultibyteEncoder)(encoding)
    const text = `${ENGLISH}${line}\n`
    expect(await read('export.log', encode(text.replaceAll('\n', '\r\n')))).toEqual({ text })
  })

  test.each([
    ['windows-1251', 'ОШИБКА ДОСТУПА', 'ОШИБКА ДОСТУПА'],
    ['iso-8859-2', 'Błąd: nie można zapisać pliku, spróbuj później', 'zapisać pliku'],
    ['macintosh', 'Größe der Datei überschritten für Änderung', 'der Datei'],
  ])('a doubtful guess at %s is named', async (encoding, line, passage) => {
    const content = await read('export.log', createSinglebyteEncoder(encoding)(line))
    expect(content).toEqual({ text: expect.stringContaining(passage), unread: 'non-ASCII letters' })
  })

  test('Unicode is read with a byte order mark, and when cut in the middle of a letter', async () => {
    expect(await read('a.txt', '\uFEFFСрок\r\nоплаты')).toEqual({ text: 'Срок\nоплаты' })
    expect(await read('a.txt', Buffer.from('\uFEFFСрок', 'utf16le').swap16())).toEqual({ text: 'Срок' })
    expect(await read('a.txt', Buffer.from('Срок оплаты').subarray(0, -1))).toEqual({ text: 'Срок оплат\uFFFD' })
  })

  test.each([
    ['repro.py', 'application/octet-stream'],
    ['export.TS', 'video/mp2t'],
    ['events.jsonl', null],
    ['Dockerfile', null],
    ['env.ts', null],
    ['export.log.1', null],
    ['rates.dat', 'text/plain'],
  ])('%s is text', async (name, mimeType) => {
    expect(await read(name, 'total = 1', { mimeType })).toEqual({ text: 'total = 1' })
  })

  test("a saved mail's encoded part is named, and a list of hashes is kept", async () => {
    const encoded = sample('plan.pptx').toString('base64').slice(0, 1520).replace(/.{76}/g, '$&\r\n')
    const hashes = `${'0a'.repeat(32)}\n`.repeat(9)
    const content = await read('a.eml', `Subject: Plan\r\n\r\n${encoded}--end\n${hashes}`)
    expect(content).toEqual({ text: `Subject: Plan\n\n[Base64 data]--end\n${hashes}`, unread: 'Base64 data' })
  })

  test('secrets in a log are masked', async () => {
    const log = 'Connecting to postgres://app:s3cr3tPw@db\nAuthorization: Bearer abcd1234abcd1234abcd\n'
    const text = 'Connecting to postgres://app:[secret]@db\nAuthorization: Bearer [secret]\n'
    expect(await read('a.log', log)).toEqual({ text })
  })

  test('a stray zero is dropped', async () => {
    expect(await read('a.log', `${ENGLISH}\0`)).toEqual({ text: ENGLISH })
  })

  test('binary data, blank text and a PDF under another name are unread', async () => {
    const binary = Buffer.from(Array.from({ length: 900 }, (_, at) => 1 + ((at * 37) % 255)))
    for (const content of [binary, 'a\0b', ' \r\n', pdf([''])]) expect(await read('dump', content)).toEqual({})
  })
})

describe('images', () => {
  test.each(['mock-up.heic', 'mock-up.bmp'])('%s is shown in its colours, whatever it is called', async (name) => {
    const { images, ...rest } = await read('photo.JPG', sample(name))
    expect([images.length, rest]).toEqual([1, {}])
    expect(await colourAt(images[0], 2, 2)).toEqual(RED)
    expect(await colourAt(images[0], 2, images[0].height - 2)).toEqual([1, 1, 1])
  })

  test('an animation gives its first frame and names the rest, and a TIFF gives its pages', async () => {
    const frames = await Promise.all(['red', 'blue', 'lime'].map((colour) => plain(40, 20, colour).png().toBuffer()))
    const joined = (format) =>
      sharp(frames, { join: { animated: true } })
        .toFormat(format)
        .toBuffer()
    for (const bytes of [sample('recording.png'), await joined('gif'), await joined('webp')]) {
      const content = await read('recording.png', bytes)
      expect([sizes(content), content.unread]).toEqual([['40x20'], 'frames 2-3'])
      expect(await colourAt(content.images[0], 2, 2)).toEqual(RED)
    }
    const { images, ...rest } = await read('fax.tif', await joined('tiff'))
    expect([images.length, rest]).toEqual([3, { imagesFrom: 'pages 1-3' }])
    expect(await colourAt(images[1], 2, 2)).toEqual([0, 0, 1])
  })

  test('a long picture is cut into parts, and those past the sixth are named', async () => {
    const wide = await read('wide.png', await plain(5000, 30).png().toBuffer())
    expect([sizes(wide), wide.unread]).toEqual([['1984x30', '1984x30', '1032x30'], undefined])
    const tall = await read('tall.png', await plain(20, 30_000).png().toBuffer())
    expect([sizes(tall), tall.unread]).toEqual([Array(6).fill('10x1984'), 'parts 7-8'])
  })
})

describe('Office files', () => {
  const changed = (name, parts) => zipSync({ ...unzipSync(sample(name)), ...parts }, { level: 1 })
  const edited = (path, from, to, name = 'columns.xlsx') => ({
    [path]: strToU8(strFromU8(unzipSync(sample(name))[path]).replace(from, to)),
  })

  test.each([
    [
      'rules.docx',
      '# Export rules',
      '~~Old rule.~~',
      'Limit is INSERTED',
      '| Due date |  | 12 |',
      'Ask finance',
      'Draft header',
    ],
    [
      'columns.xlsx',
      '## Columns',
      '| Invoice |  | 2026-03-01 | 7% |',
      '## Rates',
      '| Reduced & rate | 731 |',
      'Cell remark',
    ],
    ['plan.pptx', 'Export plan', '- Bullet two', 'Speaker note', '| TA | TB |', '| Feb | 4 |'],
  ])('%s gives its text and its picture', async (name, ...passages) => {
    const { text, images, ...rest } = await read(name)
    expect(passages.filter((passage) => !text.includes(passage))).toEqual([])
    expect(rest).toEqual({ imagesFrom: 'image1.png' })
    expect(await colourAt(images[0], 2, 2)).toEqual(RED)
    expect(await read(name, sample(name), { seesImages: false })).toEqual({ text, unread: 'image1.png' })
  })

  test('a picture that cannot be decoded is named', async () => {
    const content = await read('a.docx', changed('rules.docx', { 'word/media/image1.png': strToU8('a metafile') }))
    expect(content).toEqual({ text: expect.stringContaining('Export rules'), unread: 'image1.png' })
  })

  test('formulas are given once for a column, and those past the limit are named', async () => {
    const withFormulas = (formulaOf) => {
      const rows = Array.from({ length: 300 }, (_, at) => at + 10).map(
        (row) => `<row r="${row}"><c r="C${row}"><f>${formulaOf(row)}</f><v>1</v></c></row>`,
      )
      const sheet = edited('xl/worksheets/sheet2.xml', '</sheetData>', `${rows.join('')}</sheetData>`)
      return read('a.xlsx', changed('columns.xlsx', sheet))
    }
    const { text, unread } = await withFormulas((row) => `IF(A${row}&gt;0,$B$1,0)`)
    expect([text.match(/Rates!C.*/g), unread]).toEqual([['Rates!C10: =IF(A10>0,$B$1,0)'], undefined])
    expect(await withFormulas((row) => `A1*${row}`)).toHaveProperty('unread', 'formulas 201+')
  })

  test('a web page inside a Word file is named', async () => {
    const link = '<Relationship Id="a" Type="aFChunk" Target="/word/afchunk.mht"/></Relationships>'
    const links = edited('word/_rels/document.xml.rels', '</Relationships>', link, 'rules.docx')
    const file = changed('rules.docx', { ...links, 'word/afchunk.mht': strToU8('<p>Rules</p>') })
    expect(await read('a.docx', file)).toHaveProperty('unread', 'afchunk.mht')
  })

  test('an arrow between shapes is named', async () => {
    const slide = edited('ppt/slides/slide1.xml', '</p:spTree>', '<p:cxnSp/></p:spTree>', 'plan.pptx')
    expect(await read('a.pptx', changed('plan.pptx', slide))).toHaveProperty('unread', 'drawings')
  })

  test('hidden and damaged parts are named', async () => {
    const hidden = changed('columns.xlsx', {
      ...edited('xl/workbook.xml', /(?<=name="Rates"[^>]*state=")visible/, 'hidden'),
      ...edited('xl/worksheets/sheet1.xml', /(?<=<row r="2"[^>]*hidden=")false/, 'true'),
    })
    const { text, unread } = await read('a.xlsx', hidden)
    expect([text.match(/Invoice|Reduced/), unread]).toEqual([null, 'hidden sheet 2; hidden cells'])
    const damaged = changed('plan.pptx', { 'ppt/slides/slide1.xml': strToU8('<<') })
    expect(await read('a.pptx', damaged)).toHaveProperty('unread', 'slide1.xml')
  })

  test('a zip bomb is refused by its directory, and a damaged file is unread', async () => {
    const bomb = Buffer.from(changed('rules.docx', { 'padding.xml': strToU8('<a/>') }))
    expect(await read('a.docx', bomb)).toHaveProperty('text')
    // In the directory, the unpacked size stands 22 bytes ahead of the name.
    bomb.writeUInt32LE(31 * MIB, bomb.lastIndexOf('padding.xml') - 22)
    for (const bytes of [bomb, sample('rules.docx').subarray(0, 9000), zipSync({ 'a.txt': strToU8('a') })]) {
      expect(await read('a.docx', bytes)).toEqual({})
    }
  })
})

describe('PDF', () => {
  const stamp = draw.text('Scanned')

  test('Japanese text, comments and filled fields are read, and a logo or a table needs no image', async () => {
    const pages = [
      draw.japanese('請求書は税込み') + draw.redPicture(30, 30) + draw.table,
      '',
      [draw.text('Terms'), '<</Subtype/Text/Rect[0 0 9 9]/Contents(Make it 30 days)>>'],
      [draw.text('Form'), '<</Subtype/Widget/Rect[0 0 9 9]/FT/Tx/T(Rate)/V(7%)>>'],
    ]
    const text = '[page 1]\n請求書は税込み\n\n[page 3]\nTerms\n[Make it 30 days]\n\n[page 4]\nForm\n[Rate: 7%]'
    expect(await read('a.pdf', pdf(pages))).toEqual({ text })
  })

  test('pages that their text does not tell are shown, or named if the model is blind', async () => {
    const file = pdf([
      stamp + draw.redPicture(140, 700),
      stamp,
      stamp + draw.arrows,
      draw.unmappedText,
      [stamp, '<</Subtype/Ink/Rect[0 0 90 90]/InkList[[0 0 90 90]]>>'],
    ])
    const { text, images, ...rest } = await read('a.pdf', file)
    expect([images.length, rest]).toEqual([4, { imagesFrom: 'pages 1, 3-5' }])
    expect(await colourAt(images[0], 9, 9)).toEqual(RED)
    expect(text).not.toContain('[page 4]')
    expect(await read('a.pdf', file, { seesImages: false })).toEqual({ text, unread: 'pages 1, 3-5' })
  })

  test('a small picture amid the text is no logo', async () => {
    const file = pdf([`${stamp} 1 0 0 1 0 300 cm ${draw.redPicture(30, 20)}`])
    expect(await read('a.pdf', file, { seesImages: false })).toHaveProperty('unread', 'page 1')
  })

  test('a long scan gives ten pages and names the rest', async () => {
    const content = await read('a.pdf', pdf(Array(12).fill(draw.redPicture(140, 700))))
    expect(content).toMatchObject({ imagesFrom: 'pages 1-10', unread: 'pages 11-12' })
  })
})

describe('HAR', () => {
  const pairs = (object) => Object.entries(object).map(([name, value]) => ({ name, value }))
  const body = (mimeType, text) => ({ mimeType, text })
  const har = (...entries) => `\uFEFF${JSON.stringify({ log: { entries } })}`
  const entry = (request, response = {}) => ({
    request: { method: 'POST', url: 'https://shop.test/', ...request },
    response: { status: 500, ...response },
  })

  test.each(['trace.har', 'trace.har.txt'])('%s keeps what happened and loses every secret', async (name) => {
    const login = { user: 'ann', password: 'SECRET', more: [{ name: 'apiKey', value: 'SECRET' }], seen: 'SECRETcookie' }
    const file = har(
      entry(
        {
          url: 'https://ann:SECRET@shop.test/export;jsessionid=SECRET?format=csv&access_token=SECRET&next=%2F%3Fsig%3DSECRET%26a%3D1#code=SECRET',
          headers: pairs({ Cookie: 'a=1; b=SECRETcookie', Authorization: 'Bearer SECRETbearer', 'X-Own': 'SECRET' }),
          postData: body('text/plain', JSON.stringify(login)),
        },
        {
          headers: pairs({ 'Set-Cookie': 'c=SECRETreply; Path=/', Location: '/back?token=SECRET' }),
          content: {
            ...body(
              'application/json',
              btoa('{"code":"no_total","a":"SECRETreply","b":"SECRETbearer","c":"{\\"pin\\":\\"SECRET\\"}"}'),
            ),
            encoding: 'base64',
          },
        },
      ),
      entry(
        { postData: body('application/x-www-form-urlencoded', 'month=May&client_secret=SECRET+words') },
        { content: body('text/html', '<h1>Bad gateway</h1><input value="SECRET"><script>a="SECRET"</script>') },
      ),
      entry(
        { postData: body('text/xml', '<a><w:Password Type="text">SECRET</w:Password><id>eyJSECRET.SECRET.x</id></a>') },
        { content: body('text/plain', 'Refused SECRET0a1b2c3d4e5f6a7b\npassword: SECRET two') },
      ),
      entry({ postData: { mimeType: 'multipart/form-data', params: pairs({ csrf: 'SECRET', title: 'Receipt' }) } }),
      { ...entry({}), _webSocketMessages: [{ data: '{"op":"hello","token":"SECRET"}' }] },
    )
    const { text, unread } = await read(name, file)
    expect(text).not.toContain('SECRET')
    const kept = [
      'format=csv',
      'Response: 500',
      '"user":"ann"',
      'no_total',
      'month=May',
      'Bad gateway',
      'Receipt',
      'hello',
    ]
    expect([kept.filter((passage) => !text.includes(passage)), unread]).toEqual([[], undefined])
  })

  test('a short secret under a harmless name is known by its shape, or by where it is sent', async () => {
    const json = (value) => body('application/json', JSON.stringify(value))
    const url = 'https://shop.test/api/login?t=secret'
    const order = { v: 'Secret-1', day: '2026-03-01T10:15:00Z', issue: 'DEMO-12' }
    const file = har(
      entry({ url, postData: json({ p: 'secret' }) }, { status: 200, content: json({ t: 'secret' }) }),
      entry({ url }, { status: 401, content: json({ error: 'Account locked' }) }),
      entry({ url: 'https://login.test/orders?k=secret2&page=2', postData: json(order) }),
    )
    const { text } = await read('a.har', file)
    expect(text).not.toMatch(/secret/i)
    for (const kept of ['/api/login', 'Account locked', 'page=2', order.day, order.issue]) expect(text).toContain(kept)
  })

  test('long and binary bodies are named, and a damaged recording is not shown as text', async () => {
    const bodies = [body('text/css', 'a{}'), body('text/plain', 'at line\n'.repeat(900)), body('application/zip', 'PK')]
    const file = har(...bodies.map((content) => entry({}, { content })))
    expect(await read('a.har', file)).toEqual({
      text: expect.stringContaining('at line'),
      unread: 'body of requests 2-3',
    })
    for (const edited of [file.slice(0, -9), `// Saved today\n${file}`])
      expect(await read('a.json', edited)).toEqual({})
  })
})

describe('limits', () => {
  test('what cannot be read is not downloaded', async () => {
    const asked = []
    const readFile = createFileReader(async (url) => void asked.push(url), false)
    const names = [
      'a.mp4',
      'a.ZIP',
      'a.svg',
      'a.png',
      'a.doc',
      '.env',
      'prod.env',
      '.env.local',
      'id_rsa',
      'tls.pem',
      'credentials.json',
    ]
    const files = [
      ...names.map((name) => attachment(name, 9)),
      attachment('a.log', 5 * MIB),
      attachment('a.pdf', 51 * MIB),
    ]
    for (const file of files) expect(await readFile(file)).toEqual({})
    expect(asked).toEqual([])
  })

  test('a file is downloaded once, unless the download failed', async () => {
    const replies = [() => Promise.reject(new Error('Outage')), async () => undefined, async () => Buffer.from('Hi')]
    const readFile = createFileReader(() => replies.shift()(), true)
    const again = () => readFile(attachment('a.txt', 2))
    await expect(again()).rejects.toThrow('Outage')
    expect(await again()).toEqual({})
    expect([...(await Promise.all([again(), again()])), await again()]).toEqual(Array(3).fill({ text: 'Hi' }))
  })

  test('all readers together hold at most 50 MiB of downloads', async () => {
    let [held, most] = [0, 0]
    async function download(_, maxBytes) {
      held += maxBytes
      most = Math.max(most, held)
      await sleep(2)
      held -= maxBytes
    }
    await Promise.all(Array.from({ length: 9 }, () => createFileReader(download, true)(attachment('a.pdf', 20 * MIB))))
    expect(most).toBe(40 * MIB)
  })

  const note = { bytes: Buffer.from('Hi'), kind: 'text', seesImages: true }

  test('a file that outgrows the memory is unread, and the next one is read', async () => {
    // An empty object takes three bytes in the file and dozens in memory.
    const bytes = Buffer.from(
      `{"log":{"entries":[{"request":{"method":"GET","url":"/"}}]},"a":[${'{},'.repeat(3e6)}{}]}`,
    )
    const { decode } = createDecoder({ memoryMb: 110, idleMs: 1 })
    expect(await Promise.all([decode({ ...note, bytes, kind: 'har' }), decode(note)])).toEqual([
      undefined,
      { text: 'Hi' },
    ])
  })

  test("a file's deadline starts with its turn, and an idle decoder ends", async () => {
    const decoders = () =>
      execFileSync('ps', ['-A', '-ww', '-o', 'pid=,ppid=,args='], { encoding: 'utf8' })
        .split('\n')
        .map((line) => line.trim().split(/\s+/))
        .filter((fields) => Number(fields[1]) === process.pid && fields.at(-1) === '333')
    const { decode, warmUp } = createDecoder({ memoryMb: 333, deadlineMs: 2500, idleMs: 300 })
    warmUp('text')
    const results = Promise.all([decode(note), decode(note)])
    // A stopped process stands for a library that never returns.
    process.kill(Number(decoders()[0][0]), 'SIGSTOP')
    expect(await results).toEqual([{}, { text: 'Hi' }])
    await expect.poll(decoders, { interval: 400, timeout: 10_000 }).toEqual([])
  })
})
