import { projectCode } from '../app/open-code.ts'
import type { PreviewTools } from '../app/preview.ts'
import { settingsFor } from '../app/settings.ts'
import { createCodebases } from '../code/index.ts'
import type { Config } from '../config/schema.ts'
import type { Secrets } from '../config/secrets.ts'
import { createContextReader } from '../judge/index.ts'
import { withRetries } from '../lib/retry.ts'
import { createModel, type Model } from '../model/client.ts'
import type { YouTrack } from '../youtrack/client.ts'
import { storedMemory } from './stored-memory.ts'

/** What a command needs in order to judge issues as the service would. A draft needs no `youtrack`. */
export async function openPreviewTools(
  config: Config,
  secrets: Secrets,
  youtrack?: YouTrack,
): Promise<PreviewTools & { model: Model; close(): Promise<void> }> {
  const model = createModel(config.model, secrets)
  const codebases = createCodebases({ dataDir: config.dataDir, secrets })
  const warn = (message: string) => console.error(secrets.redact(message))
  const { close: closeMemory, ...memory } = storedMemory(config.dataDir, secrets.get('DATABASE_URL'), warn)
  const limits = { seesImages: config.model.images, maxInputTokens: model.provider.maxInputTokens }
  return {
    model,
    settings: settingsFor(config, youtrack && (await withRetries(youtrack.me))),
    readContext: createContextReader({ youtrack, ...memory, ...limits, openCode: projectCode(config, codebases) }),
    redact: secrets.redact,
    close: async () => void (await Promise.all([codebases.close(), closeMemory()])),
  }
}
