import { describe, expect, onTestFinished, test, vi } from 'vitest'
import { planFolder } from '../../../src/harness/plan/folder.ts'
import { isFor } from '../../../src/harness/work/claims.ts'
import { readMarker } from '../../../src/youtrack/comments/marker.ts'
import { FEES } from '../../support/points.ts'
import { BRANCH, holdTurn, PLAN, startWork } from './rig.ts'

const WORK_AND_HOLD = `echo done > src/step$n.txt; ${holdTurn(1)}`
const ROW = '| D-09 | Which icon should the button have? | A disk / An arrow | Open | |'

describe('people write during a run', () => {
  test('it goes on once the verdict is confirmed, with the corrected decision and description', async () => {
    const { issue, coder, work, held, release } = await startWork({
      script: WORK_AND_HOLD,
      fields: { points: [FEES] },
    })
    await issue.ping()
    await issue.posted('question')
    issue.say(FEES.addressee, '1')
    await issue.ready()
    const working = work()
    await held()
    issue.answer(FEES, FEES.addressee, 'Sorry, I meant the other one')
    issue.edit({ description: `${issue.state.description} Put the date in the name.` })
    release()
    expect(await working).toEqual(['done'])
    expect(coder.prompts()[0]).toContain(`Decided: ${FEES.options[0]}`)
    expect(coder.prompts()[1]).toContain(`Decided: ${FEES.options[1]}`)
    expect(coder.prompts()[1]).toContain('Put the date in the name.')
  })

  test.each([
    ['a new question', (issue) => issue.points.push(FEES) && issue.say('ann', 'And what about fees?')],
    ['stop', (issue) => issue.say('ann', '@triage-bot stop')],
    ['a new assignee', (issue) => issue.edit({ assignee: 'ann' })],
    ['resolving it', (issue) => issue.edit({ resolved: true })],
  ])('%s keeps the next task from starting', async (_, act) => {
    const { issue, coder, repo, work, held, release } = await startWork({ script: WORK_AND_HOLD })
    await issue.ready()
    const working = work()
    await held()
    act(issue)
    release()
    expect([await working, coder.prompts().length, issue.notices()]).toEqual([['waiting'], 1, ['claimed']])
    expect([repo.git('branch', '--show-current'), repo.git('status', '--porcelain')]).toEqual(['main', ''])
  })
})

describe('a run that has ended', () => {
  test('with a blocker is repeated after recheck, and not when the verdict is confirmed', async () => {
    const script = 'test $n != 2 || { echo "no credit, @lee" >&2; exit 1; }'
    const { issue, coder, work } = await startWork({ script })
    await issue.ready()
    expect(await work()).toEqual(['blocked'])
    expect(issue.comments('notice')[1].text).toMatch(/^@ann, coder could not finish[\s\S]*no credit, `@lee`/)
    issue.say('ann', 'I will top it up.')
    await issue.ready()
    expect(await work()).toEqual([])
    issue.say('ann', '@triage-bot recheck')
    await issue.ready()
    expect(await work()).toEqual(['done'])
    expect(coder.prompts().map((prompt) => /Your task: (T-\d+)/.exec(prompt)[1])).toEqual(['T-01', 'T-02', 'T-02'])
    expect(issue.notices()).toEqual(['claimed', 'stopped', 'claimed', 'finished'])
  })

  test('well is planned anew after recheck, on top of its work', async () => {
    const { issue, repo, work, commits } = await startWork()
    await issue.ready()
    await work()
    issue.say('ann', '@triage-bot recheck')
    await issue.ready()
    expect([await work(), commits().length, repo.git('status', '--porcelain')]).toEqual([['done'], 4, ''])
  })

  test('is reported once, and not repeated, when the tracker fails', async () => {
    const { world, issue, coder, work } = await startWork({ script: 'exit 1' })
    await issue.ready()
    const faults = [{ status: 502, after: true }, { status: 403 }]
    world.tracker.fault = ({ method, path }) =>
      method === 'POST' && path.endsWith('/comments') ? faults.shift() : undefined
    await work()
    expect(issue.notices()).toEqual(['claimed'])
    await work()
    expect([coder.prompts().length, issue.notices()]).toEqual([1, ['claimed', 'stopped']])
  })
})

test("a model that is down ends no run, and the agent's key stays out of the plan", async () => {
  const env = { CODEX_API_KEY: 'key-of-the-agent' }
  const replies = {
    plan: { raw: { status: 429, headers: { 'retry-after': '600' }, body: { error: { message: 'Later' } } } },
  }
  const { issue, repo, work } = await startWork({
    replies,
    settings: { env: Object.keys(env) },
    fields: { description: `Export the list, with ${env.CODEX_API_KEY}.` },
  })
  vi.stubEnv('CODEX_API_KEY', env.CODEX_API_KEY)
  onTestFinished(() => void vi.unstubAllEnvs())
  await issue.ready()
  expect([await work(), issue.notices()]).toEqual([['blocked'], ['claimed']])
  replies.plan = { ...PLAN, tasks: [] }
  expect([await work(), issue.notices()]).toEqual([['done'], ['claimed', 'finished']])
  expect(repo.git('log', '-p', BRANCH)).toContain('with [secret].')
  expect(repo.git('log', '-p', BRANCH)).not.toContain(env.CODEX_API_KEY)
})

test.each([
  ['with a task left is not done', '[ ]', { about: 'stopped' }],
  ['with every task ticked is unverified', '[x]', { about: 'finished', checks: [] }],
])('a plan that a person moved to completed/ %s', async (_, mark, ending) => {
  const { issue, repo, work, held, release } = await startWork({ script: WORK_AND_HOLD })
  await issue.ready()
  const working = work()
  await held()
  issue.edit({ resolved: true })
  release()
  await working
  repo.git('switch', '-q', BRANCH)
  repo.change('.codex/tasks/active/demo-1/TASK.md', '[ ] T-02', `${mark} T-02`)
  repo.git('mv', '.codex/tasks/active', '.codex/tasks/completed')
  repo.git('commit', '-qam', 'By hand')
  issue.edit({ resolved: false })
  await issue.ready()
  await work()
  expect(readMarker(issue.comments('notice')[1].text)).toMatchObject(ending)
})

describe('the checkout', () => {
  test("each issue starts from the same commit, and the checks' files are not committed", async () => {
    const { issue, addIssue, repo, work } = await startWork({ settings: { verify: ['date +%N > src/report.txt'] } })
    await Promise.all([issue.ready(), addIssue().ready(), addIssue({ assignee: 'ann' }).ping()])
    expect(await work()).toEqual(['done', 'done'])
    expect(repo.git('diff', '--name-only', 'main', 'issue-triage/demo-2', 'src')).toBe('src/step3.txt\nsrc/step4.txt')
  })

  test('may be detached, and may ignore the plans', async () => {
    const { issue, repo, work, commits } = await startWork()
    repo.write('.git/info/exclude', '.codex/\n')
    repo.git('switch', '-q', '--detach')
    await issue.ready()
    expect([await work(), commits().length, repo.has('.codex/tasks/completed/demo-1')]).toEqual([['done'], 2, true])
    expect(repo.git('rev-parse', 'HEAD')).toBe(repo.git('rev-parse', 'main'))
  })

  test('with uncommitted work claims nothing', async () => {
    const { issue, repo, work } = await startWork()
    await issue.ready()
    repo.write('README.md', 'mine')
    await expect(work()).rejects.toThrow('uncommitted changes: README.md')
    expect([issue.notices(), repo.read('README.md'), repo.git('branch')]).toEqual([[], 'mine', '* main'])
  })

  test('keeps a stray uncommitted, and commits renames and odd names', async () => {
    const script = 'test $n != 1 || git mv src/legacy/old.txt "src/[a] *.txt"; test $n = 1 || echo x > notes.txt'
    const { issue, repo, work } = await startWork({ script })
    await issue.ready()
    expect([await work(), repo.git('status', '--porcelain')]).toEqual([['blocked'], '?? notes.txt'])
    expect(repo.git('ls-tree', '-r', '--name-only', BRANCH, 'src')).toBe('src/[a] *.txt')
  })

  test('gets no commit on a branch that the executor switched to', async () => {
    const { issue, repo, work } = await startWork({ script: 'git switch -q main; echo x > src/a.txt' })
    await issue.ready()
    expect([await work(), repo.git('log', '--format=%s', 'main')]).toEqual([['blocked'], 'Start'])
  })
})

describe('a question from the work', () => {
  test("under an agent's own login is tracked too, and an overrule makes it an assumption", async () => {
    const { world, issue, coder, repo, work } = await startWork({
      script: `test $n != 1 || echo '${ROW}'`,
      settings: { login: 'coder-bot' },
      fields: { assignee: 'coder-bot' },
    })
    const own = {
      env: { YOUTRACK_TOKEN: world.tracker.tokenFor('coder-bot') },
      changes: { youtrack: { url: world.tracker.url, botLogin: world.tracker.bot } },
    }
    await issue.ready()
    expect([await work(repo, own), (await issue.posted('question')).author]).toEqual([['waiting'], 'coder-bot'])
    await issue.becomes('waiting')
    issue.say('ann', '@triage-bot ready')
    await issue.ready()
    expect(await work(repo, own)).toEqual(['done'])
    expect(coder.prompts()[1]).toMatch(/Which icon.*Left to whoever does the work/)
  })

  test('is not posted past the limit', async () => {
    const { issue, work } = await startWork({ script: `echo '${ROW}'`, config: { questions: { max: 0 } } })
    await issue.ready()
    expect([await work(), issue.comments('question')]).toEqual([['blocked'], []])
    expect(issue.comments('notice')[1].text).toContain('Which icon')
  })
})

test("`plan` keeps an issue's steps and open question, and `run` takes that plan up once it is ready", async () => {
  const { world, issue, coder, repo } = await startWork({
    fields: { points: [FEES], description: 'We need to export the list.\n\n1. Write it\n2. Ship it' },
    replies: { plan: { ...PLAN, tasks: [] } },
  })
  world.tracker.attach(issue.state, 'columns.txt', 'text/plain', 'date, total')
  issue.edit({ description: `Use ${world.tracker.token}. ${issue.state.description}` })
  issue.say('lee', 'The margin is secret', { restricted: true })
  await issue.posted('question')
  expect(await world.command('plan', 'demo-1', '--dir', repo.dir)).toMatchObject({ exitCode: 3 })
  expect(issue.calls.at(-1).text).toContain('date, total')
  expect(issue.calls.at(-1).text).not.toContain('margin')
  expect(planFolder(repo.dir, 'demo-1').read()).toMatchObject({
    tasks: [{}, { title: 'Write it' }, { title: 'Ship it' }],
    decisions: [{ question: FEES.question, decision: undefined }],
  })
  for (const name of ['PLAN.md', 'request.md']) {
    expect(repo.read(`.codex/tasks/active/demo-1/${name}`)).toContain('Use [secret].')
  }
  issue.answer(FEES, FEES.addressee, 'the one with types')
  await issue.ready()
  expect(await world.command('run', 'DEMO-1', '--dir', repo.dir)).toMatchObject({ exitCode: 0 })
  expect(coder.prompts()[1]).toContain('in the words "the one with types"')
})

test.each([
  ['bot', null, ['web', 'data', 'own']],
  ['bot', 'data', ['data']],
  ['bot', 'away', ['web', 'data', 'own']],
  ['own-login', 'data', ['own']],
  ['ann', null, []],
])('an issue assigned to %s, with %s as the best agent, is for %j', (assignee, best, expected) => {
  const on = { available: true }
  const agents = {
    web: on,
    data: on,
    own: { ...on, login: 'own-login' },
    away: {},
    other: { ...on, projects: ['OPS'] },
  }
  const issue = { assignees: [assignee], project: { key: 'DEMO' } }
  expect(Object.keys(agents).filter((name) => isFor(name, issue, { bot: 'bot', agents }, best))).toEqual(expected)
})
