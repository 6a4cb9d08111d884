import './git-launcher.ts'
import { execFileSync } from 'node:child_process'
import {
  existsSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  realpathSync,
  rmSync,
  statSync,
  writeFileSync,
} from 'node:fs'
import { tmpdir } from 'node:os'
import { dirname, join } from 'node:path'
import { execa } from 'execa'
import { onTestFinished } from 'vitest'
import { parseConfig } from '../../../src/config/load.ts'
import { openSecrets } from '../../../src/config/secrets.ts'
import { startModel } from '../../../src/demo/sandbox/model.ts'
import { openRepository } from '../../../src/git/repository.ts'
import { planFolder } from '../../../src/harness/plan/folder.ts'
import { renderPlan } from '../../../src/harness/plan/new-plan.ts'
import { runPlan } from '../../../src/harness/run/loop.ts'
import { openRun } from '../../../src/harness/run/run.ts'
import { packageFile } from '../../../src/lib/files.ts'
import { createModel } from '../../../src/model/client.ts'

export const ACTIVE = '.codex/tasks/active/export'
export const COMPLETED = '.codex/tasks/completed/export'

export function scratch(files = {}) {
  const dir = realpathSync(mkdtempSync(join(tmpdir(), 'issue-triage-run-')))
  onTestFinished(() => rmSync(dir, { recursive: true, force: true }))
  const path = (name) => join(dir, name)
  function write(name, content, mode = 0o644) {
    mkdirSync(dirname(path(name)), { recursive: true })
    writeFileSync(path(name), content, { mode })
    return path(name)
  }
  for (const [name, content] of Object.entries(files)) write(name, content)
  const read = (name) => readFileSync(path(name), 'utf8')
  const change = (name, from, to) => write(name, read(name).replace(from, to))
  return { dir, path, write, read, change, has: (name) => existsSync(path(name)) }
}

const IDENTITY = ['-c', 'user.name=Ann', '-c', 'user.email=ann@example.invalid']
/** The files of a new `.git`, by what it was made of. Writing them again costs far less than starting git. */
const gitFolders = new Map()

function startGit(folder) {
  const start = `git init -q --template= -b main && git add -A && git ${IDENTITY.join(' ')} commit -qm Start`
  execFileSync('sh', ['-c', start], { cwd: folder.dir })
  const names = readdirSync(folder.path('.git'), { recursive: true }).map((name) => `.git/${name}`)
  return names
    .filter((name) => statSync(folder.path(name)).isFile())
    .map((name) => [name, readFileSync(folder.path(name))])
}

export function repository(files = {}) {
  const folder = scratch({ 'README.md': 'Shop\n', 'src/legacy/old.txt': 'old\n', ...files })
  const git = (...args) => execFileSync('git', [...IDENTITY, ...args], { cwd: folder.dir, encoding: 'utf8' }).trimEnd()
  const key = JSON.stringify(files)
  if (gitFolders.has(key)) for (const [name, content] of gitFolders.get(key)) folder.write(name, content)
  else gitFolders.set(key, startGit(folder))
  return { ...folder, git }
}

export const DRAFT = {
  title: 'Export',
  goal: 'Invoices can be downloaded.',
  acceptance: [],
  request: '',
  scope: ['src/**'],
  outOfScope: ['src/legacy/**'],
  notToDo: ['restyling'],
  decisions: [{ question: 'Which rows?', options: 'All / Filtered', decision: 'Filtered, for admins only' }],
  steps: [
    { title: 'Write the serializer', detail: 'Quote every cell.' },
    { title: 'Add the button', detail: 'Put it in the toolbar.' },
  ],
}

/** A repository with the plan `export`, not yet committed. */
export function planned(changes = {}, files = {}) {
  const repo = repository(files)
  planFolder(repo.dir, 'export').create(renderPlan({ ...DRAFT, ...changes }))
  return repo
}

/** A line of an agent's script that counts as work. */
export const WORK = 'echo done > src/step$n.txt'

/** A coding agent as a shell script. It sees its turn's number in `$n`, its prompt in the file `$prompt`, and `$home`. */
export function agent(script = WORK, settings = {}) {
  const home = scratch({ turns: '' })
  const start = `home=${home.dir}; echo >> $home/turns; n=0; while read _; do n=$((n + 1)); done < $home/turns; prompt=$home/$n; cat > $prompt`
  return {
    home,
    config: { command: ['sh', '-c', `${start}\n${script}\necho "finished turn $n"`], ...settings },
    prompts: () => [...home.read('turns')].map((_, at) => home.read(`${at + 1}`)),
  }
}

export async function scriptedModel(reply) {
  const model = await startModel({ reply })
  onTestFinished(model.close)
  return model
}

/** Runs the plan `export` in this process. */
export async function carryOut(repo, agentConfig, { model, modelConfig, env, step, dir = repo.dir } = {}) {
  const config = parseConfig({ agents: { coder: agentConfig }, model: { baseUrl: model?.url, ...modelConfig } })
  const variables = { PATH: process.env.PATH, HOME: repo.dir, OPENAI_API_KEY: model?.key, ...env }
  const secrets = await openSecrets(config, variables)
  onTestFinished(secrets.close)
  const said = []
  const runner = {
    agent: config.agents.coder,
    model: createModel(config.model, secrets),
    env: variables,
    redact: secrets.redact,
    say: (line) => said.push(line),
  }
  const run = openRun(runner, await openRepository(dir, variables), planFolder(repo.dir, 'export'))
  return { ...(await runPlan(run, { step })), said: said.join('\n') }
}

/** Starts the built command, with no variable but those given. */
export function cli(args, config = {}, env = {}) {
  const home = scratch({ 'config.yaml': JSON.stringify(config) })
  const child = execa(process.execPath, [packageFile('dist/cli/main.js'), ...args, '--config', 'config.yaml'], {
    cwd: home.dir,
    env: { PATH: process.env.PATH, HOME: home.dir, ...env },
    extendEnv: false,
    all: true,
    reject: false,
  })
  onTestFinished(() => void child.kill('SIGKILL'))
  return child
}

/** A process that has ended may stay listed until it is reaped. */
export async function isRunning(pid) {
  const { stdout } = await execa('ps', ['-o', 'stat=', '-p', pid.trim()], { reject: false })
  return /^\s*[^Z\s]/.test(stdout)
}
