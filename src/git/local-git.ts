import { execFile } from 'node:child_process'
import { existsSync } from 'node:fs'
import { envWhere, minimalEnv } from '../lib/environment.ts'
import { UsageError } from '../lib/errors.ts'

/** Where git finds its user's settings and name, and where a signing program finds the key. */
const SETTINGS = /^(?:XDG_\w+|GIT_CONFIG_\w+|GIT_COMMITTER_\w+|SSH_AUTH_SOCK|GNUPGHOME|GPG_TTY|(?:WAYLAND_)?DISPLAY)$/
/** Set when we are started from a git hook or alias. They would point every command at the user's own checkout. */
const LOCATION = /^GIT_(?:DIR|WORK_TREE|INDEX_FILE|COMMON_DIR|PREFIX)$/
/** An agent can write hooks. The file system monitor is one too. */
const NO_HOOKS = { 'core.hooksPath': '/dev/null', 'core.fsmonitor': 'false' }
const MOST_OUTPUT_BYTES = 200_000_000
const TIMEOUT_MS = 30 * 60_000

export type Git = (args: string[], options?: { input?: string; env?: NodeJS.ProcessEnv }) => Promise<string>

/** The environment for git commands that stay on this machine. It holds no secret. */
export const localEnv = (env: NodeJS.ProcessEnv): NodeJS.ProcessEnv => ({
  ...minimalEnv(env),
  ...envWhere(env, (name) => SETTINGS.test(name)),
})

/** Makes every git that starts in this environment run no hook and ask for no password. */
export function unattendedEnv(env: NodeJS.ProcessEnv): NodeJS.ProcessEnv {
  const result = { ...envWhere(env, (name) => !LOCATION.test(name)), GIT_TERMINAL_PROMPT: '0' } as NodeJS.ProcessEnv
  let count = Number(env.GIT_CONFIG_COUNT) || 0
  for (const [key, value] of Object.entries(NO_HOOKS)) {
    result[`GIT_CONFIG_KEY_${count}`] = key
    result[`GIT_CONFIG_VALUE_${count}`] = value
    count++
  }
  return { ...result, GIT_CONFIG_COUNT: String(count) }
}

/** Runs git in a checkout, and returns what it printed. Paths are taken literally. */
export function gitIn(cwd: string, env: NodeJS.ProcessEnv): Git {
  const base = unattendedEnv(env)
  const flags = ['--literal-pathspecs', ...Object.entries(NO_HOOKS).flatMap((setting) => ['-c', setting.join('=')])]
  // A run starts git several times for each task, and execFile starts it sooner than execa does.
  return (args, { input, env: added } = {}) =>
    new Promise((resolve, reject) => {
      const options = { cwd, env: { ...base, ...added }, timeout: TIMEOUT_MS, maxBuffer: MOST_OUTPUT_BYTES }
      const child = execFile('git', [...flags, ...args], options, (error, stdout, stderr) => {
        if (!error) return resolve(stdout.replace(/\n$/, ''))
        const isMissing = error.code === 'ENOENT' && existsSync(cwd)
        const failure = `git failed in ${cwd}: ${(stderr || error.message).trim()}`
        reject(new UsageError(isMissing ? 'This part needs git. Install it, and try again.' : failure))
      })
      // A git that fails early closes its input, and its exit code says why.
      child.stdin?.on('error', () => {}).end(input)
    })
}

/** For a command whose failure is an answer, such as "no such branch". */
export const orNothing = (output: Promise<string>): Promise<string | undefined> => output.catch(() => undefined)

/** Splits the output of a command that was given `-z`. */
export const entriesOf = (output: string): string[] => output.split('\0').filter(Boolean)
