import { stripVTControlCharacters } from 'node:util'
import { execa } from 'execa'

const MOST_OUTPUT_BYTES = 50_000_000
const PIPE_GRACE_MS = 1000

/**
 * Runs a command beside a watchdog that reads a pipe from the runner. If the runner dies, even by `kill -9`, the pipe closes:
 * the watchdog notes the time on the file $1 and ends the process group, so that no agent works on unwatched.
 */
const WATCHED = `alive=$1; shift
{ read -r _ <&3; touch -c "$alive"; kill -s KILL 0; } </dev/null >/dev/null 2>&1 &
watchdog=$!
(exec "$@" 3<&-)
code=$?
{ kill "$watchdog"; wait "$watchdog"; } 2>/dev/null
exit "$code"`

export interface ProcessOptions {
  cwd: string
  env: NodeJS.ProcessEnv
  timeoutMs: number
  /** The file whose time says when the run was last alive. */
  aliveFile: string
  input?: string
  /** Ends the process group at once, and makes the call throw. */
  signal?: AbortSignal | undefined
}

export interface Ended {
  /** Absent if the process was killed. */
  code: number | undefined
  /** How it ended, in words. */
  ending: string
  stdout: string
  stderr: string
}

/** Runs a program in a process group of its own, none of which outlives the program or its deadline. */
export async function runProcess(
  argv: string[],
  { cwd, env, timeoutMs, aliveFile, input = '', signal: abort }: ProcessOptions,
): Promise<Ended> {
  abort?.throwIfAborted()
  const child = execa('sh', ['-c', WATCHED, 'sh', aliveFile, ...argv], {
    cwd,
    env,
    extendEnv: false,
    detached: true,
    input,
    stdio: ['pipe', 'pipe', 'pipe', 'pipe'],
    maxBuffer: MOST_OUTPUT_BYTES,
    reject: false,
  })
  let timedOut = false
  const deadline = setTimeout(() => {
    timedOut = true
    killGroup(child.pid)
  }, timeoutMs)
  const onAbort = () => killGroup(child.pid)
  abort?.addEventListener('abort', onAbort)
  child.once('exit', () => {
    clearTimeout(deadline)
    killGroup(child.pid)
    // A daemon that left the group may hold the pipes open for good.
    setTimeout(() => [child.stdout, child.stderr].map((stream) => stream.destroy()), PIPE_GRACE_MS).unref()
  })
  const { exitCode, signal, code, isMaxBuffer, stdout, stderr } = await child
  clearTimeout(deadline)
  abort?.removeEventListener('abort', onAbort)
  abort?.throwIfAborted()
  const output = { stdout: plain(stdout), stderr: plain(stderr) }
  if (timedOut) return { code: undefined, ending: `outlasted its timeout of ${timeoutMs / 1000} s`, ...output }
  if (isMaxBuffer) return { code: undefined, ending: `printed more than ${MOST_OUTPUT_BYTES / 1e6} MB`, ...output }
  return {
    code: exitCode,
    ending: exitCode === undefined ? `ended by ${signal ?? code}` : `exit code ${exitCode}`,
    ...output,
  }
}

export function killGroup(pid: number | undefined): void {
  try {
    if (pid) process.kill(-pid, 'SIGKILL')
  } catch {
    // The group has ended already.
  }
}

/** Output goes into files, comments and a person's terminal, so it keeps no colours or control codes. */
export const plain = (text = ''): string =>
  stripVTControlCharacters(text)
    .replace(/\r\n?/g, '\n')
    .replace(/[^\P{Cc}\n\t]/gu, '')
    .trim()
