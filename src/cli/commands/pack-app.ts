import { existsSync, readFileSync, writeFileSync } from 'node:fs'
import { unzipSync, zipSync } from 'fflate'
import { messageOf, UsageError } from '../../lib/errors.ts'
import { packageFile } from '../../lib/files.ts'
import { EXIT, type ExitCode } from '../exit-codes.ts'

const RULE_FILE = 'notify-triage.js'
const APP_FILES = ['manifest.json', 'settings.json', RULE_FILE]

const NEXT_STEPS = `In YouTrack, as an administrator:
  1. Open Administration > Apps > Add app, and upload the zip.
  2. In the app's settings, fill in the Service URL, the Webhook token (the service's WEBHOOK_TOKEN) and the Bot login.
  3. Attach the app to each project that is to be triaged.`

export async function run({ out }: { out: string }): Promise<ExitCode> {
  if (existsSync(out) && !isEarlierPack(out)) {
    throw new UsageError(`${out} exists and is not an earlier copy of the app. Name another file with --out.`)
  }
  const files = APP_FILES.map((name) => [name, readFileSync(packageFile(`config/youtrack-app/${name}`))])
  try {
    writeFileSync(out, zipSync(Object.fromEntries(files)))
  } catch (error) {
    throw new UsageError(`Cannot write ${out}: ${messageOf(error)}`)
  }
  console.log(`Wrote ${out}\n\n${NEXT_STEPS}`)
  return EXIT.done
}

function isEarlierPack(path: string): boolean {
  try {
    return RULE_FILE in unzipSync(readFileSync(path), { filter: ({ name }) => name === RULE_FILE })
  } catch {
    return false
  }
}
