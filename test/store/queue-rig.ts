import { mkdtempSync, rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { execaNode } from 'execa'
import { vi } from 'vitest'

export const HOUR = 3_600_000
export const job = (key, askedAt = 1, cause = 'webhook') => ({ key, cause, askedAt })
export const urgent = (...args) => ({ ...job(...args), urgent: true })
export const until = (condition) => vi.waitUntil(condition, { timeout: 30_000, interval: 10 })
export const drained = (queue, ...keys) =>
  until(async () => (await Promise.all(keys.map((key) => queue.jobsOf(key)))).flat().length === 0)

export function tempFolder(onTestFinished) {
  const folder = mkdtempSync(join(tmpdir(), 'triage-queue-'))
  onTestFinished(() => rmSync(folder, { recursive: true }))
  return folder
}

/** A handler whose runs last until the test calls their `finish` or `fail`. */
export function heldRuns() {
  const runs = []
  const handler = (job, signal) => new Promise((finish, fail) => runs.push({ job, signal, finish, fail }))
  return { runs, handler, nth: (count) => until(() => runs[count - 1]) }
}

/** Another process on the built queue. It has job `running` under way and `waiting` stored when this resolves. */
export async function startHolder(kind, place, onTestFinished) {
  const child = execaNode(new URL('queue-holder.mjs', import.meta.url), [kind, place], { reject: false })
  const kill = async () => {
    child.kill('SIGKILL')
    await child
  }
  onTestFinished(kill)
  await child.getOneMessage()
  return { kill }
}
