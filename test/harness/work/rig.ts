import { onTestFinished } from 'vitest'
import { wire } from '../../../src/cli/runner.ts'
import { openWorker } from '../../../src/cli/worker.ts'
import { parseConfig } from '../../../src/config/load.ts'
import { openSecrets } from '../../../src/config/secrets.ts'
import { openRepository } from '../../../src/git/repository.ts'
import { workOnce } from '../../../src/harness/work/poll.ts'
import { readMarker } from '../../../src/youtrack/comments/marker.ts'
import { startWorld, until } from '../../support/world.ts'
import { agent, repository } from '../run/rig.ts'

export const BRANCH = 'issue-triage/demo-1'
export const PLAN = {
  goal: 'Invoices can be downloaded.',
  acceptance: [],
  scope: ['src/**'],
  outOfScope: [],
  notToDo: [],
  stepLists: null,
  tasks: ['Write the serializer', 'Add the button'].map((title) => ({ title, detail: '', expected_outcome: '' })),
  decisions: [],
}

/** A line of an agent's script that holds the given turn until the test calls `release`. */
export const holdTurn = (turn) =>
  `if test $n = ${turn}; then touch $home/held; until test -e $home/released; do sleep 0.02; done; fi`

/** The service, an agent with a checkout, and one issue. `replies` scripts the model by the name of its prompt. */
export async function startWork({ script, settings, config, fields, replies } = {}) {
  const coder = agent(script, { verify: ['true'], ...settings })
  const world = await startWorld({ config: { agents: { coder: coder.config }, ...config } })
  const repo = repository()

  function addIssue(more) {
    const issue = world.issue(more)
    issue.reply = (call) => scripted(call) ?? issue.judgement(call)
    return Object.assign(issue, {
      notices: () => issue.comments('notice').map(({ text }) => readMarker(text).about),
      async ready() {
        await issue.ping()
        await world.quiet()
        await issue.becomes('ready')
      },
    })
  }
  const scripted = (call) => ({ plan: PLAN, ...replies })[call.body.response_format.json_schema.name]
  world.reply = scripted

  /** Does in this process what `work --once` does. */
  async function work({ dir } = repo, { env, changes } = {}) {
    const parsed = parseConfig({ ...world.config, ...changes })
    const secrets = await openSecrets(parsed, { ...world.env, ...env })
    onTestFinished(secrets.close)
    return workOnce(
      await openWorker(
        wire(parsed, secrets, 'coder', () => {}),
        await openRepository(dir, process.env),
      ),
    )
  }

  return {
    world,
    coder,
    repo,
    addIssue,
    work,
    issue: addIssue(fields),
    command: (...flags) => world.command('work', '--agent', 'coder', '--dir', repo.dir, ...flags),
    held: () => until(() => coder.home.has('held')),
    release: () => coder.home.write('released', ''),
    commits: (branch = BRANCH) => repo.git('log', '--reverse', '--format=%s', `main..${branch}`).split('\n'),
  }
}
