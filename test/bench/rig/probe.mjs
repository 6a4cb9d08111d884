// Loaded into a measured program, which then reports its CPU time and memory when asked and when it exits.
import { existsSync, readFileSync } from 'node:fs'

const STATUS = '/proc/self/status'

function report() {
  const { userCPUTime, systemCPUTime, maxRSS } = process.resourceUsage()
  // On Linux, maxRSS starts at the size of the parent process.
  const peakKb = existsSync(STATUS) ? Number(/VmHWM:\s*(\d+)/.exec(readFileSync(STATUS, 'utf8'))[1]) : maxRSS
  const mb = process.memoryUsage.rss() / 2 ** 20
  process.send({ cpuMs: (userCPUTime + systemCPUTime) / 1000, mb, peakMb: peakKb / 1024 })
}

// Worker threads load this too, and have no channel.
if (process.send) {
  process.on('message', report).on('exit', report)
  // The benchmark was killed, and must leave no server behind.
  process.on('disconnect', () => process.kill(process.pid, 'SIGKILL'))
  process.channel.unref()
}
