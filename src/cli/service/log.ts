import { type DestinationStream, destination, type Logger, pino } from 'pino'
import type { Config } from '../../config/schema.ts'
import type { Secrets } from '../../config/secrets.ts'

/** How much of the log waits in memory while it cannot be written. Later lines are dropped. */
const MAX_UNWRITTEN_BYTES = 1024 * 1024

/** The service's log, with every secret blanked out. By default it goes to standard output. */
export const createLog = (config: Config, secrets: Secrets, logTo: DestinationStream = standardOutput()): Logger =>
  pino({ level: config.logLevel, hooks: { streamWrite: secrets.redact } }, logTo)

/** Standard output may be a file on a disk that is full. An error that nobody hears would end the process. */
const standardOutput = () => destination({ dest: 1, sync: true, maxLength: MAX_UNWRITTEN_BYTES }).on('error', () => {})
