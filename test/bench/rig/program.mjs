// Runs the built program, or the baseline, as a child process.
import { fork } from 'node:child_process'
import { once } from 'node:events'
import { fileURLToPath } from 'node:url'
import { packageFile } from '../../../dist/lib/files.js'
import { until } from './timing.mjs'

export const PRODUCT = packageFile('dist/cli/main.js')
export const BASELINE = fileURLToPath(new URL('baseline.mjs', import.meta.url))
const PROBE = new URL('probe.mjs', import.meta.url).href
const KEPT_CHARACTERS = 20_000

const running = new Set()
process.on('exit', () => {
  for (const child of running) child.kill('SIGKILL')
})

function launch(file, args, env) {
  const child = fork(file, args, { env, execArgv: ['--import', PROBE], silent: true })
  const program = { child, output: '', startedAt: performance.now(), closed: once(child, 'close') }
  running.add(child)
  child.on('exit', () => running.delete(child))
  for (const stream of [child.stdout, child.stderr]) {
    stream.on('data', (text) => {
      program.output = (program.output + text).slice(-KEPT_CHARACTERS)
    })
  }
  return program
}

/** Runs a command of the product to its end, and returns `{ ms, cpuMs, peakMb }`. */
export async function runCommand(args, env) {
  const program = launch(PRODUCT, args, env)
  const [[usage], [code]] = await Promise.all([once(program.child, 'message'), program.closed])
  if (code !== 0) throw new Error(`${args.join(' ')} exited with ${code}:\n${program.output}`)
  return { ...usage, ms: performance.now() - program.startedAt }
}

/** Starts `serve`, and returns once `url` answers. */
export async function startServer(file, configFile, url, env) {
  const program = launch(file, ['serve', '--config', configFile], env)
  const { child } = program
  function requireAlive() {
    if (!running.has(child)) throw new Error(`The server ended by itself:\n${program.output}`)
  }
  await until('the server to start', () => {
    requireAlive()
    return fetch(`${url}/readyz`).then(
      ({ ok }) => ok,
      () => false,
    )
  })
  return {
    url,
    pid: child.pid,
    startMs: performance.now() - program.startedAt,
    /** `{ cpuMs, mb, peakMb }` so far. */
    async usage() {
      requireAlive()
      child.send('usage')
      return (await once(child, 'message'))[0]
    },
    setClockAhead: (aheadMs) => child.send({ aheadMs }),
    async end(signal) {
      child.kill(signal)
      await program.closed
    },
  }
}
