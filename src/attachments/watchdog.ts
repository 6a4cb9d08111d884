// A thread that ends the decoder's process when it outgrows its memory or outlives the service. The process's main
// thread cannot do so, since a library may hold it for many seconds.
import { readFileSync } from 'node:fs'
import { workerData as mostMb } from 'node:worker_threads'

/** The service and the decoder together must stay under 700 MB. */
const TOGETHER_MB = 650
/** Ordinary files need less than this, and are read however large the service is. */
const ASSURED_MB = 240
/** A process fills about 2 MB of new memory in a millisecond, so it passes its limit by little. */
const CHECK_MS = 5

const service = process.ppid

/** Only Linux tells one process the size of another. Elsewhere the decoder's own limit is the only one. */
function serviceMb(): number | undefined {
  try {
    return Number(/VmRSS:\s*(\d+)/.exec(readFileSync(`/proc/${service}/status`, 'utf8'))?.[1]) / 1024
  } catch {
    return undefined
  }
}

function isTooLarge(): boolean {
  const ownMb = process.memoryUsage.rss() / 2 ** 20
  return ownMb > mostMb || (ownMb > ASSURED_MB && ownMb + (serviceMb() ?? 0) > TOGETHER_MB)
}

setInterval(() => {
  if (isTooLarge() || process.ppid !== service) process.kill(process.pid, 'SIGKILL')
}, CHECK_MS)
