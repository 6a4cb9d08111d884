import { setTimeout as sleep } from 'node:timers/promises'

/** Waits for `check` to return something truthy, and returns that. */
export async function until(what, check, { limitMs = 120_000, everyMs = 10 } = {}) {
  for (const deadline = Date.now() + limitMs; Date.now() < deadline; await sleep(everyMs)) {
    const result = await check()
    if (result) return result
  }
  throw new Error(`Waited ${limitMs / 1000} s for ${what}.`)
}

export const percentile = (values, share) => values.toSorted((a, b) => a - b)[Math.ceil(values.length * share) - 1]
export const median = (values) => percentile(values, 0.5)
export const sum = (values) => values.reduce((total, value) => total + value, 0)
export const times = (count, make) => Array.from({ length: count }, (_, at) => make(at))

/** The results of `work`, run `count` times one after another. */
export async function inTurn(count, work) {
  const results = []
  for (let at = 0; at < count; at++) results.push(await work(at))
  return results
}
