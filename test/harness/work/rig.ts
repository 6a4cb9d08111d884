import { onTestFinished } from 'vitest'
import { wire } from '../../../src/cli/runner.ts'
import { openWorker } from '../../../src/cli/worker.ts'
import { parseConfig } from '../../../src/config/load.ts'
import { openSecrets } from '../../../src/config/secrets.ts'
import { openRepository } from '../../../src/git/repository.ts'
import { workOnce } from '../../../src/harness/work/poll.ts'
import { readMarker } from '../../../src/youtrack/comments/marker.ts'
import { CLEAR } from '../../support/points.ts'
import { startWorld, until } from '../../support/world.ts'
import { agent, repository, scratch } from '../run/rig.ts'

export const BRANCH = 'issue-triage/demo-1'

export const planOf = (...titles) => ({
  goal: 'Invoices can be downloaded.',
  acceptance: [],
  scope: ['src/**'],
  outOfScope: [],
  notToDo: [],
  stepLists: null,
  tasks: titles.map((title) => ({ title, detail: '', expected_outcome: '' })),
  decisions: [],
})
export const PLAN = planOf('Write the serializer', 'Add the button')

/** A review with these verdicts, in the order of the checks. */
export const review = (verdicts, why = 'Seen in the diff.') => ({
  summary: 'The list can be exported.',
  checks: verdicts.map((verdict, at) => ({ check: at + 1, verdict, why })),
})

/** A line of an agent's script that holds the given turn until the test calls `release`. */
export const holdTurn = (turn) =>
  `if test $n = ${turn}; then echo $$ > $home/held; until test -e $home/released; do sleep 0.2; done; fi`

/**
 * The service, an agent with a checkout, and one issue. `replies` scripts the model by the name of its prompt, with a
 * reply or a function of the call. The plan has one task unless `replies.plan` says otherwise.
 */
export async function startWork({ script, settings, config, fields, replies = {}, files, env } = {}) {
  const coder = agent(script, { verify: ['true'], ...settings })
  const world = await startWorld({ config: { agents: { coder: coder.config }, ...config }, env })
  const repo = repository(files)
  const log = []
  const defaults = { plan: planOf('Write the serializer'), review: review(['met', 'met', 'met']) }
  const nameOf = (call) => call.body.response_format.json_schema.name

  function scripted(call) {
    const reply = replies[nameOf(call)] ?? defaults[nameOf(call)]
    return typeof reply === 'function' ? reply(call) : reply
  }
  world.reply = (call) => scripted(call) ?? CLEAR

  function addIssue(more) {
    const issue = world.issue(more)
    issue.reply = (call) => scripted(call) ?? { ...issue.judgement(call), ...issue.verdict }
    return Object.assign(issue, {
      /** What the scripted triage says differently from now on. */
      verdict: {},
      notices: () => issue.comments('notice').map(({ text }) => readMarker(text).about),
      /** The last notice as people read it. */
      closing: () => issue.comments('notice').at(-1).text.split('\n\n[//]')[0].replaceAll('\\', ''),
      async ready() {
        await issue.ping()
        await world.quiet()
        await issue.becomes('ready')
      },
      async recheck() {
        issue.say('lee', '@triage-bot recheck')
        await issue.ready()
      },
    })
  }

  async function worker({ dir } = repo, { env, changes } = {}) {
    const parsed = parseConfig({ ...world.config, ...changes })
    const variables = { PATH: process.env.PATH, HOME: world.folder, ...world.env, ...env }
    const secrets = await openSecrets(parsed, variables)
    onTestFinished(secrets.close)
    const wiring = wire(parsed, secrets, undefined, (line) => log.push(line), variables)
    return openWorker(wiring, await openRepository(dir, variables))
  }

  return {
    world,
    coder,
    repo,
    log,
    replies,
    addIssue,
    worker,
    issue: addIssue(fields),
    /** Does in this process what `work --once` does. */
    work: async (...args) => workOnce(await worker(...args)),
    calls: (name) => world.model.calls.filter((call) => nameOf(call) === name),
    held: () => until(() => coder.home.has('held')),
    release: () => coder.home.write('released', ''),
    commits: (branch = BRANCH) => repo.git('log', '--reverse', '--format=%s', `main..${branch}`).split('\n'),
    /** The files of a branch that differ from main, the plan aside. */
    changed: (branch = BRANCH) => repo.git('diff', '--name-only', `main...${branch}`, '--', ':!.codex').split('\n'),
    /** Every commit's message and changes. */
    history: () => repo.git('log', '--all', '--patch', '--text', '-m'),
    /** The paths of the worktrees, less the checkout itself. */
    worktrees: () =>
      [...repo.git('worktree', 'list', '--porcelain').matchAll(/^worktree (.*)/gm)].slice(1).map(([, path]) => path),
  }
}

/** Gives the checkout a remote. `receive` commits a file there as a colleague would, and returns the commit. */
export function addRemote(repo, url = bareCopyOf(repo)) {
  repo.git('remote', 'add', 'origin', url)
  repo.git('push', '-q', 'origin', 'main')
  function receive(name, text, { from = 'main', to = from } = {}) {
    const clone = scratch()
    repo.git('clone', '-q', '-b', from, url, clone.dir)
    clone.write(name, text)
    const git = (...args) => repo.git('-C', clone.dir, ...args)
    git('add', '-A')
    git('commit', '-qm', `Change ${name}`)
    git('push', '-q', 'origin', `HEAD:refs/heads/${to}`)
    return git('rev-parse', 'HEAD')
  }
  return { url, receive, branches: () => repo.git('ls-remote', '--heads', url).match(/(?<=refs\/heads\/).*/g) }
}

function bareCopyOf(repo) {
  const { dir } = scratch()
  repo.git('init', '-q', '--bare', '-b', 'main', dir)
  return dir
}
