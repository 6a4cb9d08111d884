import { messageOf } from '../lib/errors.ts'

const CHECK_EVERY_MS = 5000
const RECHECK_EVERY_MS = 1000
/** A restart of the database is usually over by then, and needs nobody's attention. */
const ALERT_AFTER_MS = 5000
const RETRY_ALERT_AFTER_MS = 30_000
const ANSWER_WITHIN_MS = 3000
/** Anyone may ask for `/readyz`, and each check is a write. */
const SHARE_CHECK_FOR_MS = 250

export interface WatchedStorage {
  checkQueue(): Promise<void>
  checkTables(): Promise<void>
  /** Sends an alert without the database, and says whether that worked. */
  sendAlert(text: string): Promise<boolean>
  /** Called when storage works again after an alert. The database may be a new one by then. */
  onRecovery(): Promise<void>
}

/** Tests the queue and the tables by writing to them. It sends one alert when that fails, and one when it works again. */
export function watchStorage(storage: WatchedStorage) {
  const checkQueue = sharedCheck(storage.checkQueue)
  let tablesProblem: string | undefined
  let outage: { alertAt: number; alerted?: string } | undefined
  let timer: NodeJS.Timeout | undefined
  let stopped = false

  async function onProblem(problem: string): Promise<void> {
    outage ??= { alertAt: performance.now() + ALERT_AFTER_MS }
    if (outage.alerted || performance.now() < outage.alertAt) return
    if (await storage.sendAlert(`Triage has stopped. ${problem}`)) outage.alerted = problem
    else outage.alertAt = performance.now() + RETRY_ALERT_AFTER_MS
  }

  async function onWorking(): Promise<void> {
    if (outage?.alerted) {
      await storage.onRecovery()
      await storage.sendAlert(`Recovered. This no longer holds: ${outage.alerted}`)
    }
    outage = undefined
  }

  async function checkAndReport(): Promise<void> {
    const queueProblem = await checkQueue()
    tablesProblem = await problemOf(storage.checkTables())
    const problem = queueProblem ?? tablesProblem
    if (!stopped) await (problem ? onProblem(problem) : onWorking())
  }

  function checkLater(): void {
    if (stopped) return
    // A recovery that fails is tried again by the next check.
    const check = () => checkAndReport().then(checkLater, checkLater)
    timer = setTimeout(check, outage ? RECHECK_EVERY_MS : CHECK_EVERY_MS)
  }
  checkLater()

  return {
    /** Whether storage works. The tables' last result stands, since their thread may be busy with a job. */
    isWorking: async (): Promise<boolean> => !(await checkQueue()) && !tablesProblem,
    stop(): void {
      stopped = true
      clearTimeout(timer)
    },
  }
}

const problemOf = (check: Promise<void>): Promise<string | undefined> => check.then(() => undefined, messageOf)

/** Callers share one check, and get what is wrong, if anything. */
function sharedCheck(check: () => Promise<void>): () => Promise<string | undefined> {
  let result: Promise<string | undefined> | undefined
  const forgetSoon = () =>
    setTimeout(() => {
      result = undefined
    }, SHARE_CHECK_FOR_MS).unref()
  return () => {
    result ??= Promise.race([problemOf(check()), silence()]).finally(forgetSoon)
    return result
  }
}

function silence(): Promise<string> {
  const problem = `The database has not answered for ${ANSWER_WITHIN_MS / 1000} s. Check its load, and the network.`
  return new Promise((resolve) => setTimeout(resolve, ANSWER_WITHIN_MS, problem).unref())
}
