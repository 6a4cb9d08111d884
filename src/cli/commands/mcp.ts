import { finished } from 'node:stream/promises'
import { serveStdio } from '@modelcontextprotocol/server/stdio'
import { loadConfig } from '../../config/load.ts'
import type { Config } from '../../config/schema.ts'
import { openSecrets, type Secrets } from '../../config/secrets.ts'
import { capSpending } from '../../evaluation/spending.ts'
import { createMcpServer } from '../../mcp/server.ts'
import { createYouTrack } from '../../youtrack/client.ts'
import { EXIT, type ExitCode } from '../exit-codes.ts'
import { openPreviewTools } from '../preview-tools.ts'
import { untilSignal } from '../signals.ts'

/** Standard output carries the protocol, so nothing else may print there. */
export async function run(options: { config: string }): Promise<ExitCode> {
  const config = loadConfig(options.config)
  const secrets = await openSecrets(config, process.env)
  const { createServer, close } = prepareMcp(config, secrets)
  const serving = serveStdio(createServer, { onerror: ({ message }) => console.error(secrets.redact(message)) })
  // A client ends the session by closing our input. Input that breaks ends it too.
  await Promise.race([finished(process.stdin).catch(() => {}), untilSignal()])
  await serving.close()
  await close()
  secrets.close()
  return EXIT.done
}

/** The tracker is first reached when a tool is used, and again at the next use if that fails. */
export function prepareMcp(config: Config, secrets: Secrets) {
  const youtrack = createYouTrack(config.youtrack, secrets)
  const { meter } = capSpending(config.budget.dailyUsd)
  let opening: ReturnType<typeof openPreviewTools> | undefined

  async function connect() {
    opening ??= openPreviewTools(config, secrets, youtrack).catch((error) => {
      opening = undefined
      throw error
    })
    return { ...(await opening), youtrack, meter, hasBotLogin: config.youtrack.botLogin !== undefined }
  }
  return {
    createServer: () => createMcpServer(connect, secrets.redact),
    close: async () => (await opening?.catch(() => undefined))?.close(),
  }
}
