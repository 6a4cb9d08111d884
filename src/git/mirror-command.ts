import { spawn } from 'node:child_process'
import { buffer, text } from 'node:stream/consumers'

/** Git failed, and the message holds what it printed. */
export class GitError extends Error {}

/** A repository cannot be read. The message names the cause and the remedy. */
export class UnreadableRepository extends Error {}

export interface GitOptions {
  /** Git settings. They travel in the environment, which other users cannot read, unlike a command line. */
  settings?: [key: string, value: string][]
  env?: NodeJS.ProcessEnv
  input?: string
  /** Ends git, which then fails with the signal's reason. */
  signal?: AbortSignal
}

/** What git needs to find its user's settings, keys, proxy and certificates. The service's secrets stay behind. */
const INHERITED =
  /^(PATH|HOME|USER|LOGNAME|TMPDIR|XDG_CONFIG_HOME|SSH_AUTH_SOCK|SSL_CERT_\w+|GIT_(SSH|SSL)\w*|GIT_CONFIG_(GLOBAL|SYSTEM|NOSYSTEM)|(https?|all|no)_proxy)$/i

const FIXED = {
  // Errors are recognised by their English wording.
  LC_ALL: 'C',
  GIT_TERMINAL_PROMPT: '0',
  GIT_ASKPASS: '',
  GCM_INTERACTIVE: 'never',
  // Other transports, such as `ext::`, run a command that the URL names.
  GIT_ALLOW_PROTOCOL: 'file:git:http:https:ssh',
  GIT_NO_REPLACE_OBJECTS: '1',
}

function environment({ settings = [], env }: GitOptions): NodeJS.ProcessEnv {
  const inherited = Object.entries(process.env).filter(([name]) => INHERITED.test(name))
  const all = [['core.hooksPath', '/dev/null'], ...settings]
  const numbered = all.flatMap(([key, value], at) => [
    [`GIT_CONFIG_KEY_${at}`, key],
    [`GIT_CONFIG_VALUE_${at}`, value],
  ])
  return { ...Object.fromEntries([...inherited, ...numbered]), GIT_CONFIG_COUNT: String(all.length), ...FIXED, ...env }
}

/** Runs git where it can prompt nobody, and returns its output. */
export async function gitBytes(args: string[], options: GitOptions = {}): Promise<Buffer> {
  const { signal, input } = options
  signal?.throwIfAborted()
  // In a session of its own, ssh has no terminal to ask on, and git's helpers can be ended with it.
  const child = spawn('git', args, { env: environment(options), detached: true })
  const stop = () => child.pid && endGroup(child.pid)
  signal?.addEventListener('abort', stop)
  // If git ends without reading its input, its exit code says why.
  child.stdin.on('error', () => {}).end(input)
  const ended = new Promise((resolve, reject) => child.on('close', resolve).on('error', reject))
  try {
    const [code, output, errors] = await Promise.all([ended, buffer(child.stdout), text(child.stderr)])
    if (code === 0) return output
    signal?.throwIfAborted()
    throw new GitError(errors.trim())
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== 'ENOENT') throw error
    throw new UnreadableRepository('Git is not installed, or not on the PATH. Install git 2.31 or later.')
  } finally {
    signal?.removeEventListener('abort', stop)
  }
}

export const git = async (args: string[], options?: GitOptions): Promise<string> =>
  (await gitBytes(args, options)).toString().trimEnd()

function endGroup(pid: number): void {
  try {
    process.kill(-pid, 'SIGKILL')
  } catch {
    // It has ended already.
  }
}
