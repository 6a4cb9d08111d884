import sharp from 'sharp'
import { expect, test } from 'vitest'
import { CHANNEL, DESCRIPTION } from '../support/points.ts'
import { startWorld } from '../support/world.ts'

const picture = (width, height, channels = 3) =>
  sharp({ create: { width, height, channels, background: { r: 0, g: 0, b: 0, alpha: 0 } } })
const decoded = (url) => sharp(Buffer.from(url.split(',')[1], 'base64'))
const pdfWith = (text) =>
  `%PDF-1.4\n1 0 obj<</Type/Catalog/Pages 2 0 R>>endobj\n2 0 obj<</Type/Pages/Kids[3 0 R]/Count 1>>endobj\n` +
  `3 0 obj<</Type/Page/Parent 2 0 R/MediaBox[0 0 600 600]/Contents 4 0 R/Resources<</Font<</F<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>>>>>>>endobj\n` +
  `4 0 obj<</Length 60>>stream\nBT /F 12 Tf 9 9 Td (${text}) Tj ET\nendstream endobj\ntrailer<</Root 1 0 R>>\n%%EOF`

async function judged(prepare, options) {
  const world = await startWorld(options)
  const issue = world.issue({ points: [CHANNEL] })
  world.webhooks = false
  await prepare({ ...world.tracker, issue, attach: (...args) => world.tracker.attach(issue.state, ...args) })
  await issue.ping()
  const { text: comment } = await issue.posted('question')
  await issue.becomes('waiting')
  return { world, call: issue.calls[0], comment, status: await issue.status() }
}

test('images are turned upright, scaled, flattened onto white, and cut into pages when very tall', async () => {
  const { call } = await judged(async ({ attach }) => {
    attach('small.png', null, await picture(300, 200).png().toBuffer())
    attach(
      'photo.jpg',
      'image/jpeg',
      await picture(4000, 1000).withMetadata({ orientation: 6 }).resize(3000, 1500).jpeg().toBuffer(),
    )
    attach('clear.webp', 'image/webp', await picture(40, 40, 4).webp({ lossless: true }).toBuffer())
    attach('page.png', 'image/png', await picture(600, 4200).png().toBuffer())
  })
  const sizes = await Promise.all(
    call.images.map(async (url) => Object.values((await decoded(url).metadata()).autoOrient).join('x')),
  )
  expect(sizes).toEqual(['300x200', '1024x2048', '40x40', '600x1984', '600x1984', '600x232'])
  expect((await decoded(call.images[2]).raw().toBuffer())[0]).toBe(255)
})

test('what cannot be read is named to the model and in the comment, and no other host is asked', async () => {
  const names = [
    'cut.png',
    'cut.jpg',
    'fake.png',
    'vast.png',
    'clip.gif',
    'clip.mp4',
    'scan.pdf',
    'bad.pdf',
    'huge.log',
    'empty.txt',
    'blob.txt',
  ]
  const { call, comment, status } = await judged(
    async ({ attach, issue }) => {
      const noise = () =>
        sharp({ create: { width: 200, height: 200, channels: 3, noise: { type: 'gaussian', mean: 99, sigma: 50 } } })
      const vast = await picture(1, 1).png().toBuffer()
      vast.writeUInt32BE(20_000, 16)
      vast.writeUInt32BE(20_000, 20)
      const frames = [await noise().png().toBuffer(), await picture(200, 200).png().toBuffer()]
      const contents = [
        (await noise().png().toBuffer()).subarray(0, 50_000),
        (await noise().jpeg().toBuffer()).subarray(0, 5000),
        '<svg xmlns="http://www.w3.org/2000/svg" width="9" height="9"/>',
        vast,
        await sharp(frames, { join: { animated: true } })
          .gif()
          .toBuffer(),
        ...['video', pdfWith(''), 'no PDF', 'A line of a log.\n'.repeat(5000), '', '\0\0\0'],
      ]
      for (const [at, name] of names.entries()) attach(name, null, contents[at])
      issue.edit({ description: `${DESCRIPTION}\n![](https://pictures.invalid/mock.png?key=1)` })
    },
    { config: { model: { maxInputTokens: 8000 } } },
  )
  expect(call.images).toHaveLength(1)
  const unread = [...names, 'https://pictures.invalid/mock.png'].map((name) => name.replace('.gif', '.gif (frame 2)'))
  expect(call.text.match(/(?<=<unread>)[^<]+(?=<\/)/g).sort()).toEqual(unread.sort())
  expect(status.unread).toHaveLength(10)
  for (const name of status.unread) expect(comment).toContain(`\`${name}\``)
  expect(comment).toContain(', и ещё 2')
})

test('the parent, mentioned issues, documents and project notes are shown', async () => {
  const { call } = await judged(
    ({ attach, createIssue, issue }) => {
      issue.state.parent = createIssue({ summary: 'Payments', description: 'All mail is plain text.' }).id
      const sibling = createIssue({ summary: 'Receipts', description: 'Receipts go out at noon. See DEMO-4.' })
      createIssue({ summary: 'Two hops away' })
      issue.say('ann', `As in ${sibling.key.toLowerCase()} and DEMO-77.`)
      attach('windows.txt', 'text/plain', Buffer.from('\uFEFFСрок\r\nоплаты', 'utf16le'))
      attach('terms.pdf', 'application/pdf', pdfWith('Net thirty days'))
    },
    { config: { projects: { DEMO: { notes: 'A regular has five orders.' } } } },
  )
  const parts = [
    'All mail is plain text',
    'at noon',
    'Срок\nоплаты',
    'Net thirty days',
    'five orders',
    '<unread>DEMO-77</unread>',
    'olga (Russian): product owner',
  ]
  for (const part of parts) expect(call.text).toContain(part)
  expect(call.text).not.toContain('Two hops')
})

test('a long thread is read whole, less what is restricted, foreign or deleted', async () => {
  const { world, call, status } = await judged(({ attach, createIssue, deleteComment, issue }) => {
    for (let n = 1; n <= 200; n++) issue.say(n % 2 ? 'pedro' : null, `Remark ${n}.`)
    const hidden = issue.say('lee', 'SECRET comment', { restricted: true })
    attach('SECRET-with-comment.txt', 'text/plain', 'SECRET', { comment: hidden })
    attach('SECRET-alone.txt', 'text/plain', 'SECRET', { restricted: true })
    const gone = issue.say('lee', 'SECRET deleted')
    attach('SECRET-deleted.txt', 'text/plain', 'SECRET', { comment: gone })
    deleteComment(issue.state, gone)
    issue.state.parent = createIssue({ project: 'HR', summary: 'SECRET parent' }).id
    issue.say('ann', `In UTF-8, as in ${createIssue({ project: 'HR', summary: 'SECRET cousin' }).key}.`)
    issue.say(
      'ann',
      `See ${createIssue({ summary: 'SECRET sibling', restricted: true }).key} and /api/files/8-1?sign=SECRET&updated=1`,
    )
  })
  expect(new Set(call.text.match(/Remark \d+/g)).size).toBe(200)
  expect(call.text).not.toContain('SECRET')
  expect(world.tracker.requests.filter(({ path }) => path.includes('/files/'))).toEqual([])
  expect([status.leftOut, status.unread]).toEqual([6, []])
})
