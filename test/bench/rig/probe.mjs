// Loaded into each thread of a measured program, which then reports its CPU time and memory when asked and when it
// exits, and lets the benchmark set its clock.
import { existsSync, readdirSync, readFileSync } from 'node:fs'

const HAS_PROC = existsSync('/proc/self/status')
const statusKb = (pid, field) =>
  Number(new RegExp(`${field}:\\s*(\\d+)`).exec(readFileSync(`/proc/${pid}/status`))?.[1])

/** The memory of the processes that this one has started, such as the one that decodes files. */
function childrenKb() {
  const childrenOf = (thread) => readFileSync(`/proc/self/task/${thread}/children`, 'utf8').split(' ').filter(Boolean)
  try {
    const pids = HAS_PROC ? readdirSync('/proc/self/task').flatMap(childrenOf) : []
    return pids.reduce((total, pid) => total + (statusKb(pid, 'VmRSS') || 0), 0)
  } catch {
    // A thread or a child ended while it was read.
    return 0
  }
}

/** `mb` counts the children too. `peakMb` and `cpuMs` are of this process alone. */
function report() {
  const { userCPUTime, systemCPUTime, maxRSS } = process.resourceUsage()
  // On Linux, maxRSS starts at the size of the parent process.
  const peakKb = HAS_PROC ? statusKb('self', 'VmHWM') : maxRSS
  const mb = process.memoryUsage.rss() / 2 ** 20 + childrenKb() / 1024
  process.send({ cpuMs: (userCPUTime + systemCPUTime) / 1000, mb, peakMb: peakKb / 1024 })
}

const realNow = Date.now
function setClock(aheadMs) {
  Date.now = () => realNow() + aheadMs
}
const clockChannel = new BroadcastChannel('clock')
clockChannel.onmessage = ({ data }) => setClock(data)
clockChannel.unref()

// Only the main thread has a channel to the benchmark.
if (process.send) {
  process.on('exit', report).on('message', (message) => {
    if (message === 'usage') return report()
    setClock(message.aheadMs)
    clockChannel.postMessage(message.aheadMs)
  })
  // The benchmark was killed, and must leave no server behind.
  process.on('disconnect', () => process.kill(process.pid, 'SIGKILL'))
  process.channel.unref()
}
