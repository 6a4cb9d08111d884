import { Worker } from 'node:worker_threads'
import type { Config } from '../../config/schema.ts'
import { packageFile } from '../../lib/files.ts'

/**
 * V8 would let the space for new objects grow to 48 MB or more in a burst, and keep it. And the higher the limit for old
 * objects, the more garbage it lets pile up: four times the live heap, on a large machine.
 */
const JOBS_HEAP = { maxYoungGenerationSizeMb: 8, maxOldGenerationSizeMb: 768 }

/**
 * Starts the service with its jobs in a thread of their own, so that no job holds up a webhook. If that thread ends or
 * stops answering, `crashed` gives the cause, and the caller must stop the service.
 */
export async function startThreadedService(config: Config, env: NodeJS.ProcessEnv) {
  const worker = new Worker(packageFile('dist/cli/service/jobs-thread.js'), { resourceLimits: JOBS_HEAP })
  let onCrash: (error: Error) => void = () => {}
  const crashed = new Promise<Error>((resolve) => {
    onCrash = resolve
  })
  worker.on('error', (error) => onCrash(error instanceof Error ? error : new Error(String(error))))
  worker.on('exit', (code) => onCrash(new Error(`The thread exited with code ${code}.`)))
  try {
    // Imported only now, so that the two threads load their code at the same time.
    const [{ startHttp }, { jobsInThread }] = await Promise.all([import('./http.ts'), import('./remote-jobs.ts')])
    return { ...(await startHttp(config, env, jobsInThread(worker, crashed, onCrash))), crashed }
  } catch (error) {
    await worker.terminate()
    throw error
  }
}
