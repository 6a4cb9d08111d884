// Writes docs/dashboard.png from the sample history.
import sharp from 'sharp'
import { packageFile } from '../../../dist/lib/files.js'
import { launchChromium } from './chromium.mjs'
import { startSampleService } from './sample-service.mjs'

const WIDTH = 1280
const SCALE = 1.25

const service = await startSampleService()
const browser = await launchChromium()
try {
  const viewport = { width: WIDTH, height: 800 }
  const page = await browser.newPage({ viewport, deviceScaleFactor: SCALE, extraHTTPHeaders: service.headers })
  await page.goto(service.url)
  const { y, height } = await page.locator('#worth').boundingBox()
  const image = await page.screenshot({ fullPage: true, clip: { x: 0, y: 0, width: WIDTH, height: y + height + 24 } })
  await sharp(image).png({ palette: true, dither: 0 }).toFile(packageFile('docs/dashboard.png'))
} finally {
  await browser.close()
  await service.close()
}
