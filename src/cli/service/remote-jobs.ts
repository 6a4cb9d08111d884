// The jobs, as the thread that answers HTTP sees them when they run in `jobs-thread.ts`.
import type { Worker } from 'node:worker_threads'
import { connectThread, watchForSilence } from '../../lib/thread-calls.ts'
import type { OpenJobs } from './http.ts'
import type { HttpThreadCalls, JobsThreadCalls } from './jobs-thread.ts'

/** `crashed` gives the error with which the thread ended, if it ever does. `onStuck` is called if it stops answering. */
export function jobsInThread(worker: Worker, crashed: Promise<Error>, onStuck: (error: Error) => void): OpenJobs {
  return async ({ config, secrets, queue }) => {
    const thread = connectThread<JobsThreadCalls, HttpThreadCalls>(worker, {
      push: (job, handedOn) => queue.push(job, handedOn),
      schedule: (job, dueAt) => queue.schedule(job, dueAt),
      markUrgent: (key) => queue.markUrgent(key),
      jobsOf: (key) => queue.jobsOf(key),
      backlog: () => queue.backlog(),
      refreshSecrets: secrets.refresh,
    })
    void crashed.then((error) => thread.$close(error))
    /** Sends a call without waiting for it. That fails only once the thread has ended, which `crashed` reports. */
    const tell = <Name extends keyof JobsThreadCalls>(name: Name, ...args: Parameters<JobsThreadCalls[Name]>) =>
      void thread.$callRaw({ method: name, args, event: true }).catch(() => {})

    secrets.onRead(() => tell('updateSecrets', secrets.snapshot()))
    await Promise.race([crashed.then((error) => Promise.reject(error)), thread.open(config, secrets.snapshot())])
    watchForSilence(thread.ping, onStuck)

    let lastRunId = 0
    return {
      reads: thread,
      metrics: { countWebhook: (status) => tell('countWebhook', status), page: thread.metricsPage },
      async run(job, signal) {
        const runId = ++lastRunId
        const abort = () => tell('abort', runId)
        signal.addEventListener('abort', abort)
        await thread.run(runId, job).finally(() => signal.removeEventListener('abort', abort))
      },
      startChores: thread.startChores,
      stopChores: () => tell('stopChores'),
      warmUp: () => tell('warmUp'),
      checkTables: thread.checkTables,
      sendAlert: thread.sendAlert,
      reportVault: (problem) => tell('reportVault', problem),
      close: thread.close,
    }
  }
}
