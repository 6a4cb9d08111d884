import { resolve } from 'node:path'
import { loadConfig } from '../../config/load.ts'
import { EXIT, type ExitCode } from '../exit-codes.ts'
import { startService } from '../service.ts'
import { untilSignal } from '../signals.ts'

export async function run(options: { config: string; host?: string; dataDir?: string }): Promise<ExitCode> {
  const config = loadConfig(options.config)
  const server = { ...config.server, host: options.host ?? config.server.host }
  const service = await startService(
    { ...config, server, dataDir: resolve(options.dataDir ?? config.dataDir) },
    process.env,
  )
  await untilSignal()
  service.log.info('stopping')
  await service.stop()
  // A request that outlasted the grace period would keep the process alive.
  process.exit(EXIT.done)
}
