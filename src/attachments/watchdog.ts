// A thread that ends the decoder's process when it outgrows its memory or outlives the service. The process's main
// thread cannot do so, since a library may hold it for many seconds.
import { workerData as limitMb } from 'node:worker_threads'

/** A process fills about 2 MB of new memory in a millisecond, so it passes its limit by little. */
const CHECK_MS = 5

const service = process.ppid

setInterval(() => {
  const isTooLarge = process.memoryUsage.rss() / 2 ** 20 > limitMb
  if (isTooLarge || process.ppid !== service) process.kill(process.pid, 'SIGKILL')
}, CHECK_MS)
