// How long attachments take to read, and the memory of the service with its children meanwhile. Needs `ps`.
import { randomBytes } from 'node:crypto'
import { readFileSync } from 'node:fs'
import { setTimeout as sleep } from 'node:timers/promises'
import { execa } from 'execa'
import sharp from 'sharp'
import { createFileReader } from '../../dist/attachments/read.js'
import { largeScreenshots, usualScreenshots } from './rig/screenshots.mjs'
import { LONG_TEXT, points } from './rig/support.mjs'
import { atMost } from './rig/table.mjs'
import { inTurn, median, times } from './rig/timing.mjs'
import { NO_SETTLE, withWorld } from './rig/world.mjs'

const REST_S = 30
/** The default of `concurrency`. */
const ISSUES = 16

const sample = (name) => readFileSync(new URL(`../attachments/samples/${name}`, import.meta.url))
const noise = (side) => sharp(randomBytes(3 * side * side), { raw: { width: side, height: side, channels: 3 } })

async function msToRead(files, name) {
  const read = createFileReader(async (url) => files[url], true)
  const start = performance.now()
  const contents = await Promise.all(
    files.map(({ length }, at) => read({ id: `${at}`, url: `${at}`, name, mimeType: null, size: length })),
  )
  if (contents.some(({ text, images }) => !text && !images)) throw new Error(`${name} was not read`)
  return performance.now() - start
}

async function readingTimes() {
  const usual = await usualScreenshots()
  const first = await msToRead(usual, 'screen.png')
  const rows = [{ work: 'Four screenshots', figure: 'with the start of the decoder (ms)', value: first }]
  const kinds = [
    ['Four screenshots', usual, 'screen.png'],
    ['Four large screenshots', await largeScreenshots(), 'screen.png'],
    ['A Word file with a picture', [sample('rules.docx')], 'rules.docx'],
  ]
  for (const [work, files, name] of kinds) {
    rows.push({
      work,
      figure: 'time to read, median (ms)',
      value: median(await inTurn(5, () => msToRead(files, name))),
    })
  }
  return rows
}

/** The memory of the process whose command line holds `word`, with all its descendants. */
async function totalMb(word) {
  const { stdout } = await execa('ps', ['-A', '-ww', '-o', 'pid=,ppid=,rss=,args='])
  const rows = stdout.split('\n').map((line) => ({ line, fields: line.trim().split(/\s+/, 3).map(Number) }))
  const heldBy = ({ fields: [pid, , kilobytes] }) =>
    rows.filter(({ fields }) => fields[1] === pid).reduce((sum, child) => sum + heldBy(child), kilobytes / 1024)
  return heldBy(rows.find(({ line }) => line.includes(word)))
}

const memoryWith = (work, imagesOf, rest) =>
  withWorld({ config: NO_SETTLE, modelMs: () => 2000 }, async (world) => {
    const server = await world.serve()
    const issues = times(ISSUES, (at) =>
      world.issue({ points: [points.CHANNEL], description: LONG_TEXT, images: imagesOf(at) }),
    )
    await Promise.all(issues.map((issue) => world.ping(server, issue)))
    let isDone = false
    const posted = Promise.all(issues.map((issue) => issue.posted())).finally(() => (isDone = true))
    let peak = 0
    while (!isDone) {
      peak = Math.max(peak, await totalMb(world.folder))
      await sleep(50)
    }
    await posted
    const rows = [{ work, figure: 'peak memory, with children (MB)', value: peak, goal: atMost(700) }]
    if (!rest) return rows
    await sleep(REST_S * 1000)
    const value = await totalMb(world.folder)
    return [...rows, { work, figure: `memory ${REST_S} s later (MB)`, value, goal: atMost(200) }]
  })

export async function measure() {
  const large = await largeScreenshots()
  // Nearly 50 MiB; a photo that no JPEG makes small; and a picture that a decoder must hold whole, in 600 MB.
  const largest = await noise(4100).png({ compressionLevel: 0 }).toBuffer()
  const grainy = await noise(1600).jpeg().toBuffer()
  const costly = await sharp({ create: { width: 10_000, height: 10_000, channels: 3, background: 'grey' } })
    .jpeg({ progressive: true, chromaSubsampling: '4:4:4' })
    .toBuffer()
  const smallPhoto = await noise(760).jpeg().toBuffer()
  const worst = (at) => [...times(4, () => grainy), at % 2 ? largest : costly]
  return [
    ...(await readingTimes()),
    ...(await memoryWith(`${ISSUES} issues with four large screenshots`, () => large, true)),
    ...(await memoryWith(`${ISSUES} issues with the costliest pictures`, worst, false)),
    ...(await memoryWith(`${ISSUES} issues with 40 photos each`, () => times(40, () => smallPhoto), false)),
  ]
}
