import { Worker } from 'node:worker_threads'
import type { Config } from '../../config/schema.ts'
import { packageFile } from '../../lib/files.ts'

/** V8 would let the space for new objects grow to 48 MB or more in a burst, and keep it. */
const JOBS_HEAP = { maxYoungGenerationSizeMb: 8 }

/**
 * Starts the service with its jobs in a thread of their own, so that no job holds up a webhook. If that thread ends,
 * `crashed` gives the cause, and the caller must stop the service.
 */
export async function startThreadedService(config: Config, env: NodeJS.ProcessEnv) {
  const worker = new Worker(packageFile('dist/cli/service/jobs-thread.js'), { resourceLimits: JOBS_HEAP })
  const crashed = new Promise<Error>((resolve) => {
    worker.on('error', (error) => resolve(error instanceof Error ? error : new Error(String(error))))
    worker.on('exit', (code) => resolve(new Error(`The jobs' thread exited with code ${code}.`)))
  })
  try {
    // Imported only now, so that the two threads load their code at the same time.
    const [{ startHttp }, { jobsInThread }] = await Promise.all([import('./http.ts'), import('./remote-jobs.ts')])
    return { ...(await startHttp(config, env, jobsInThread(worker, crashed))), crashed }
  } catch (error) {
    await worker.terminate()
    throw error
  }
}
