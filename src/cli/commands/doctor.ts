import { resolve } from 'node:path'
import { styleText } from 'node:util'
import { loadConfig } from '../../config/load.ts'
import type { Config } from '../../config/schema.ts'
import { openSecrets, type Secrets } from '../../config/secrets.ts'
import { createModel } from '../../model/client.ts'
import { checkModel } from '../../setup/check-model.ts'
import { checkRepositories } from '../../setup/check-repository.ts'
import { checkSecrets } from '../../setup/check-secrets.ts'
import { checkStorage } from '../../setup/check-storage.ts'
import { checkYouTrack } from '../../setup/check-youtrack.ts'
import { attempt, type Finding, fail, ok, oneLine, remedyIn, unchecked } from '../../setup/finding.ts'
import { createYouTrack } from '../../youtrack/client.ts'
import { EXIT, type ExitCode } from '../exit-codes.ts'

const LABELS = {
  ok: styleText('green', 'ok       '),
  warn: styleText('yellow', 'warning  '),
  fail: styleText('red', 'FAILED   '),
  unchecked: styleText('dim', 'unchecked'),
}

export async function run(options: { config: string; dataDir?: string }): Promise<ExitCode> {
  const loaded = loadConfig(options.config)
  const config = { ...loaded, dataDir: resolve(options.dataDir ?? loaded.dataDir) }
  const levels: Finding['level'][] = []
  function print(title: string, findings: Finding[], redact = (text: string) => text): void {
    levels.push(...findings.map(({ level }) => level))
    const lines = findings.map(({ level, text }) => `  ${LABELS[level]}  ${oneLine(redact(text))}`)
    console.log([styleText('bold', title), ...lines, ''].join('\n'))
  }

  const secrets = await openSecrets(config, process.env).catch((error) => {
    print('Secrets', [fail(remedyIn(error)), unchecked('Everything else, since it needs the secrets.')])
  })
  if (secrets) {
    for (const [title, check] of Object.entries(sections(config, secrets))) {
      print(title, await attempt(check), secrets.redact)
    }
    secrets.close()
  }

  const count = (level: Finding['level']) => levels.filter((one) => one === level).length
  console.log(
    `Passed: ${count('ok')}. Failed: ${count('fail')}. Warnings: ${count('warn')}. Unchecked: ${count('unchecked')}.`,
  )
  if (!config.model.hasConfigFile || !config.model.price) return EXIT.usage
  return count('fail') > 0 ? EXIT.failed : EXIT.done
}

function sections(config: Config, secrets: Secrets): Record<string, () => Promise<Finding | Finding[]>> {
  const vault = config.vault ? [ok(`Vault at ${config.vault.url} gave ${config.vault.secret}.`)] : []
  return {
    Secrets: async () => [...vault, ...(await checkSecrets(config, secrets))],
    Storage: () => checkStorage(config.dataDir, secrets.get('DATABASE_URL')),
    YouTrack: () => checkYouTrack(config, createYouTrack(config.youtrack, secrets)),
    Code: () => checkCode(config, secrets),
    Model: () => checkModel(config, createModel(config.model, secrets)),
  }
}

async function checkCode(config: Config, secrets: Secrets): Promise<Finding[]> {
  const findings = await checkRepositories(config, secrets)
  if (findings.length > 0) return findings
  return [unchecked('No project has a `repository`, so the bot judges issues without seeing the code.')]
}
