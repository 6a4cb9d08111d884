import { execFileSync } from 'node:child_process'
import { mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { dirname, join } from 'node:path'
import { afterAll } from 'vitest'
import { createCodebases } from '../../src/code/index.ts'
import { repository } from '../../src/config/repository-schema.ts'

const IDENTITY = ['-c', 'user.name=Test', '-c', 'user.email=test@example.com', '-c', 'commit.gpgsign=false']

/** Folders, repositories and codebases that are removed when the calling file's tests end. */
export function createFixtures() {
  const root = mkdtempSync(join(tmpdir(), 'triage-code-'))
  const services = []
  afterAll(async () => {
    await Promise.all(services.map((service) => service.close()))
    rmSync(root, { recursive: true, force: true })
  })
  const folder = () => mkdtempSync(join(root, 'folder-'))

  function makeRepository(files, name = 'shop') {
    const dir = join(folder(), name)
    mkdirSync(dir)
    const git = (...args) =>
      execFileSync('git', [...IDENTITY, ...args], { cwd: dir, encoding: 'utf8', stdio: 'pipe' }).trim()
    function write(changes) {
      for (const [path, content] of Object.entries(changes)) {
        mkdirSync(dirname(join(dir, path)), { recursive: true })
        if (content === null) rmSync(join(dir, path))
        else writeFileSync(join(dir, path), content)
      }
    }
    /** A file whose content is `null` is deleted. */
    function commit(changes) {
      write(changes)
      git('add', '--all')
      git('commit', '--quiet', '--allow-empty', '--message', 'Change')
      return git('rev-parse', 'HEAD')
    }
    git('init', '--quiet', '--template=', '--initial-branch=main')
    return { dir, git, write, commit, first: commit(files) }
  }

  /** `open` takes repositories as the config file has them. */
  function startService({ token = undefined, redact = (text) => text } = {}) {
    const dataDir = folder()
    const codebases = createCodebases({ dataDir, secrets: { get: () => token, redact } })
    const open = (written, options?) =>
      codebases.open(
        [written].flat().map((one) => repository.parse(one)),
        options,
      )
    const service = { dataDir, open, close: () => codebases.close() }
    services.push(service)
    return service
  }

  return { folder, makeRepository, startService }
}

export const textOf = ({ excerpts }) => excerpts.map(({ text }) => text).join('\n')

export const pathsOf = ({ excerpts }) => [...new Set(excerpts.map(({ path }) => path))]

export const filesHolding = (dir, text) =>
  readdirSync(dir, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map((entry) => join(entry.parentPath, entry.name))
    .filter((file) => readFileSync(file).includes(text))
