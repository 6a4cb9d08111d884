import { resolve } from 'node:path'
import { loadConfig } from '../../config/load.ts'
import { EXIT, type ExitCode } from '../exit-codes.ts'
import { startThreadedService } from '../service/threads.ts'
import { untilSignal } from '../signals.ts'

export async function run(options: { config: string; host?: string; dataDir?: string }): Promise<ExitCode> {
  const config = loadConfig(options.config)
  const server = { ...config.server, host: options.host ?? config.server.host }
  const dataDir = resolve(options.dataDir ?? config.dataDir)
  const service = await startThreadedService({ ...config, server, dataDir }, process.env)

  const crash = await Promise.race([untilSignal(), service.crashed])
  if (crash)
    service.log.fatal({ stack: crash.stack }, 'The jobs crashed. They run again when the service is restarted.')
  else service.log.info('stopping')
  await service.stop()
  // The jobs' thread, or a request that outlasted the grace period, would keep the process alive.
  process.exit(crash ? EXIT.failed : EXIT.done)
}
