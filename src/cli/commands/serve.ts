import { resolve } from 'node:path'
import { setFlagsFromString } from 'node:v8'
import { loadConfig } from '../../config/load.ts'
import { EXIT, type ExitCode } from '../exit-codes.ts'
import { startService } from '../service.ts'
import { untilSignal } from '../signals.ts'

export async function run(options: { config: string; host?: string; dataDir?: string }): Promise<ExitCode> {
  // Otherwise V8 sizes its heap for the whole machine, and keeps what a burst of screenshots made it take.
  setFlagsFromString('--optimize-for-size')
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
