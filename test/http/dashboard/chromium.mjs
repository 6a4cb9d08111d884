import { existsSync } from 'node:fs'
import { delimiter, join } from 'node:path'
import { chromium } from 'playwright-core'

const executablePath = process.env.PATH.split(delimiter)
  .flatMap((folder) => [join(folder, 'chromium'), join(folder, 'chromium-browser')])
  .find(existsSync)

/** For `describe.skipIf(!hasChromium)`. */
export const hasChromium = Boolean(executablePath)
if (!hasChromium) process.stderr.write('Skipping the browser tests: chromium is not on the PATH.\n')

export const launchChromium = () => chromium.launch({ executablePath, args: ['--disable-gpu'] })
