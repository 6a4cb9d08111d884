import { readdir, rm, stat } from 'node:fs/promises'
import { join } from 'node:path'
import { isLocalPath } from '../config/repository-schema.ts'
import { GitError, type GitOptions, git, UnreadableRepository } from './mirror-command.ts'

export interface FetchRequest {
  gitDir: string
  url: string
  refspec: string
  /** Without it, only the newest commit is fetched. */
  withHistory: boolean
  token: string | undefined
  mostBytes: number
  timeoutMs: number
  signal: AbortSignal
}

const SIZE_CHECK_MS = 250

const SETTINGS: [string, string][] = [
  // A transfer that stands still for 30 seconds has failed.
  ['http.lowSpeedLimit', '1'],
  ['http.lowSpeedTime', '30'],
  // Everything arrives as one pack, whose size can be watched.
  ['fetch.unpackLimit', '1'],
  // Git tidies up within the fetch, and so under its lock.
  ['gc.autoDetach', 'false'],
  ['maintenance.autoDetach', 'false'],
  // A judgement may still be reading the last commit, so the reflog keeps each one for a day.
  ['core.logAllRefUpdates', 'always'],
  ['gc.reflogExpire', '1.day.ago'],
  ['gc.reflogExpireUnreachable', '1.day.ago'],
  ['gc.pruneExpire', '1.day.ago'],
]

/** `printf` is built into the shell, so the token is in no command line. */
const CREDENTIAL_HELPER = `!f() { test "$1" != get || printf 'password=%s\\n' "$GIT_TOKEN"; }; f`

/**
 * Git asks a credential helper only for the origin that it is set for. An extra header would follow a redirect to
 * another host.
 */
function loginFor(url: string, token: string | undefined): GitOptions {
  if (!token || !/^https?:\/\//.test(url) || !URL.canParse(url)) return {}
  const { origin, username } = new URL(url)
  const settings: [string, string][] = [
    // The empty value drops the user's own helpers, which would save the token.
    ['credential.helper', ''],
    [`credential.${origin}.helper`, CREDENTIAL_HELPER],
  ]
  if (!username) settings.push([`credential.${origin}.username`, 'x-access-token'])
  return { settings, env: { GIT_TOKEN: token } }
}

/** Fetches into a bare repository, which is created if need be. The caller holds the repository's lock. */
export async function fetchInto(request: FetchRequest): Promise<void> {
  const { gitDir, mostBytes, timeoutMs } = request
  await removeLeftovers(gitDir)
  await git(['init', '--quiet', '--bare', '--template=', gitDir])

  const pastLimit = new AbortController()
  const giveUp = (reason: string) => pastLimit.abort(new UnreadableRepository(reason))
  const bytesBefore = await packBytes(gitDir)
  const sizeCheck = setInterval(async () => {
    if ((await packBytes(gitDir)) - bytesBefore <= mostBytes) return
    giveUp(`It is too large: the download passed ${mostBytes / 2 ** 20} MB. Name a smaller repository or branch.`)
  }, SIZE_CHECK_MS)
  const deadline = setTimeout(() => {
    giveUp(`The fetch took more than ${timeoutMs / 1000} seconds. Check repository.url and the network.`)
  }, timeoutMs)
  try {
    await runFetch({ ...request, signal: AbortSignal.any([request.signal, pastLimit.signal]) })
  } finally {
    clearInterval(sizeCheck)
    clearTimeout(deadline)
    if (pastLimit.signal.aborted) await removeLeftovers(gitDir)
  }
}

async function runFetch(request: FetchRequest): Promise<void> {
  const { gitDir, url, refspec, withHistory, token, signal } = request
  const flags = ['--quiet', '--no-tags', '--no-recurse-submodules', '--no-write-fetch-head']
  if (!withHistory) flags.push('--depth=1')
  // A folder that is mounted into a container has another owner. Upload-pack runs nothing that the folder holds.
  if (isLocalPath(url) || url.startsWith('file://')) flags.push("--upload-pack=git -c 'safe.directory=*' upload-pack")
  const login = loginFor(url, token)
  const options = { ...login, settings: [...SETTINGS, ...(login.settings ?? [])], signal }
  try {
    await git(['--git-dir', gitDir, 'fetch', ...flags, '--', url, refspec], options)
  } catch (error) {
    // A plain file server can only give the whole history.
    if (withHistory || !(error instanceof GitError) || !/does not support shallow/.test(error.message)) throw error
    await runFetch({ ...request, withHistory: true })
  }
}

const namesIn = (folder: string): Promise<string[]> => readdir(folder, { recursive: true }).catch(() => [])

/** A git that was killed leaves its locks, which would fail every later fetch, and half a download. */
async function removeLeftovers(gitDir: string): Promise<void> {
  const leftovers = (await namesIn(gitDir)).filter((name) => /\.(lock|keep|temp)$|(^|\/)(tmp|shallow)_\w+$/.test(name))
  await Promise.all(leftovers.map((name) => rm(join(gitDir, name), { force: true, recursive: true })))
}

async function packBytes(gitDir: string): Promise<number> {
  const folder = join(gitDir, 'objects/pack')
  // Git renames a pack when it is complete, so a file may be gone by now.
  const files = await Promise.all(
    (await namesIn(folder)).map((name) => stat(join(folder, name)).catch(() => undefined)),
  )
  return files.reduce((sum, file) => sum + (file?.size ?? 0), 0)
}
