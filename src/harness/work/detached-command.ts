import { existsSync, mkdirSync, readFileSync, statSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { execa } from 'execa'
import { killGroup, plain } from '../run/process.ts'

const POLL_MS = 100
/** The script touches `alive` every second. */
const SILENCE_MS = 5000

/** Runs the command $2, and keeps its output and exit code in the folder $1. Nothing of it outlives it. */
const RECORDED = `while touch "$1/alive"; do sleep 1; done &
sh -c "$2" >"$1/output" 2>&1
echo $? >"$1/code.tmp"; mv "$1/code.tmp" "$1/code"
kill -s KILL 0`

interface Options {
  cwd: string
  env: NodeJS.ProcessEnv
  timeoutMs: number
}

/**
 * Runs a shell command once, even if this process is killed meanwhile: the command goes on, and the next call with the
 * same `recordDir` waits for it and returns its result. That is what keeps a pull request from being opened twice.
 */
export async function runOnce(command: string, recordDir: string, options: Options) {
  const [alive, codeFile, outputFile] = [join(recordDir, 'alive'), join(recordDir, 'code'), join(recordDir, 'output')]
  const isRunning = () =>
    !existsSync(codeFile) && existsSync(alive) && Date.now() - statSync(alive).mtimeMs < SILENCE_MS
  const deadline = Date.now() + options.timeoutMs
  while (isRunning() && Date.now() < deadline) await sleep(POLL_MS)

  if (!existsSync(codeFile) && !isRunning()) {
    mkdirSync(recordDir, { recursive: true, mode: 0o700 })
    writeFileSync(alive, '')
    await start(command, recordDir, options)
  }
  const code = existsSync(codeFile) ? Number(readFileSync(codeFile, 'utf8')) : undefined
  const ending = code === undefined ? 'it was killed or timed out' : `exit code ${code}`
  return { code, ending, output: existsSync(outputFile) ? plain(readFileSync(outputFile, 'utf8')) : '' }
}

async function start(command: string, recordDir: string, { cwd, env, timeoutMs }: Options): Promise<void> {
  const settings = { cwd, env, extendEnv: false, detached: true, stdio: 'ignore', reject: false } as const
  const child = execa('sh', ['-c', RECORDED, 'sh', recordDir, command], settings)
  const timer = setTimeout(() => killGroup(child.pid), timeoutMs)
  await child
  clearTimeout(timer)
}
