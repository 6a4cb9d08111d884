import { createHash } from 'node:crypto'
import { cpSync, renameSync } from 'node:fs'
import { expect, test, vi } from 'vitest'
import { run as planCommand } from '../../../src/cli/commands/plan.ts'
import { run as runCommand } from '../../../src/cli/commands/run.ts'
import { planFolder } from '../../../src/harness/plan/folder.ts'
import { renderPlan } from '../../../src/harness/plan/new-plan.ts'
import { renderComment } from '../../../src/youtrack/comments/render.ts'
import { FEES } from '../../support/points.ts'
import { until } from '../../support/world.ts'
import { inProcess } from '../plan/command.ts'
import { DRAFT, repository, scratch, WORK } from '../run/rig.ts'
import { BRANCH, holdTurn, PLAN, planOf, startWork } from './rig.ts'

test('from a webhook, through a question before the work and one during it, to a verified branch', async () => {
  const row =
    '| D-02 | Which icon should the button have? | A disk: people know it / An arrow: it matches the menu | Open | |'
  const translation = {
    question: 'Какой значок поставить на кнопку?',
    options: ['Дискета: всем знакома', 'Стрелка: как в меню'],
  }
  const { world, issue, coder, repo, work, commits, changed, calls, worktrees, log } = await startWork({
    script: `if test $n = 2; then echo '${row}'; else ${WORK}; fi`,
    settings: { verify: ['test ! -f src/step1.txt -o -f src/step3.txt'] },
    config: { projects: { DEMO: { states: { working: 'In Progress', review: 'To Verify' } } } },
    fields: { reporter: 'olga', points: [FEES] },
    replies: { translation, plan: PLAN },
  })
  await issue.ping()
  await issue.posted('question')
  issue.say(FEES.addressee, '2')
  await issue.becomes('ready')

  expect(await work()).toEqual(['waiting'])
  expect((await issue.posted('question', 2)).text).toMatch(/^@olga, вопрос 2: .*Какой значок[\s\S]*2\. Стрелка/)
  expect(world.tracker.fieldOf(issue.state, 'State')).toBe('In Progress')
  await issue.becomes('waiting')
  issue.say('olga', '2')
  await issue.ready()

  expect(await work()).toEqual(['done'])
  expect(log.join('\n')).toContain('DEMO-1 is done and verified')
  expect(coder.prompts()[0]).toContain(`${FEES.options[1]} — Decided by ${FEES.addressee}`)
  expect(coder.prompts()[2]).toMatch(/Which icon.*Стрелка: как в меню — Decided by olga[\s\S]*Your task: T-02/)
  expect(calls('review')[0].text).toMatch(/in Russian[\s\S]*\n2\. .*→[\s\S]*\n3\. Какой значок.*→ Стрелка[\s\S]*\+done/)
  expect(calls('review')[0].text).toMatch(/<steps>\n- Write the serializer.*\n- Add the button/)
  expect(commits()).toEqual([
    'DEMO-1 T-01. Write the serializer',
    'DEMO-1: unfinished work',
    'DEMO-1 T-02. Add the button',
  ])
  expect(repo.git('log', '-1', '--format=%an|%b', BRANCH)).toBe('coder (agent)|Written-by-agent: coder (issue-triage)')
  expect(changed()).toEqual(['src/step1.txt', 'src/step3.txt'])
  expect(repo.git('show', `${BRANCH}:.codex/tasks/completed/demo-1/execution_log.json`)).toContain('"verified"')
  expect([issue.notices(), worktrees()]).toEqual([['claimed', 'finished'], []])
  expect(issue.closing()).toMatch(/^@olga, .*[а-я].*`issue-triage\/demo-1`[\s\S]*Выполнено[\s\S]*src\/step3.txt/)
  expect(world.tracker.fieldOf(issue.state, 'State')).toBe('To Verify')
  await world.quiet()
  expect(issue.state.tags.map(({ name }) => name)).not.toContain('triage: ready')
})

test('two workers that race for an issue do it once', async () => {
  const { world, issue, coder, repo, work } = await startWork()
  await issue.ready()
  // Neither claim lands until both workers have seen the issue free.
  let claims = 0
  world.tracker.fault = async ({ method, path }) => {
    if (method === 'POST' && path.endsWith('/comments') && ++claims <= 2) await until(() => claims >= 2)
  }
  const repos = [repo, repository()]
  expect((await Promise.all(repos.map((each) => work(each)))).flat()).toEqual(['done'])
  expect([coder.prompts().length, issue.notices()]).toEqual([1, ['claimed', 'finished']])
  expect(repos.filter((each) => each.git('branch', '--list', BRANCH))).toHaveLength(1)
})

test('after kill -9 in a task and in the delivery, the run goes on and nothing is done twice', async () => {
  const marks = scratch()
  const commit =
    'git add -A; git -c user.name=A -c user.email=a@b.c commit -qm Mine; touch "$(git rev-parse --git-dir)/index.lock"'
  const { world, issue, coder, repo, work, held, commits, worktrees } = await startWork({
    script: `${WORK}; test $n != 2 || { ${commit}; }; ${holdTurn(2)}`,
    settings: {
      deliver: [
        `echo push >> ${marks.path('log')}`,
        `echo open >> ${marks.path('log')}; until test -e ${marks.path('go')}; do sleep 0.05; done; echo https://forge.example.invalid/pull/1`,
      ],
    },
    replies: { plan: PLAN },
  })
  async function killWhen(reached, dir) {
    const running = world.command('work', '--dir', dir)
    await reached()
    expect(await work({ dir })).toEqual([])
    running.kill('SIGKILL')
    await running
  }
  await issue.ready()
  await killWhen(held, repo.dir)

  // A copy of the checkout is another worker. The checkout itself may move.
  const [copy, moved] = [scratch(), scratch().path('shop')]
  cpSync(repo.dir, copy.dir, { recursive: true })
  expect(await work(copy)).toEqual([])
  renameSync(repo.dir, moved)
  await killWhen(() => until(() => marks.has('log') && marks.read('log').includes('open')), moved)
  setTimeout(() => marks.write('go', ''), 500)
  expect(await work({ dir: moved })).toEqual(['done'])
  renameSync(moved, repo.dir)

  expect([coder.prompts().length, issue.notices()]).toEqual([3, ['claimed', 'finished']])
  expect([marks.read('log'), worktrees()]).toEqual(['push\nopen\n', []])
  expect(issue.closing()).toContain('<https://forge.example.invalid/pull/1>')
  expect(commits()).toEqual(['DEMO-1 T-01. Write the serializer', 'DEMO-1 T-02. Add the button'])
})

test('a run that release 0.1 left waiting goes on, under its claim and from its branch', async () => {
  const { world, issue, coder, repo, work, changed } = await startWork()
  await issue.ready()
  const checkout = createHash('sha256').update(`old-id:${repo.dir}`).digest('base64url').slice(0, 22)
  const claim = {
    about: 'claimed',
    key: 'claim:1',
    run: 1,
    worker: `${checkout}:coder`,
    agent: 'coder',
    branch: BRANCH,
  }
  const { id } = issue.say(world.tracker.bot, renderComment({ kind: 'notice', language: 'en', ...claim }, 'triage-bot'))
  repo.write('.git/issue-triage/worker.json', JSON.stringify({ id: 'old-id', planned: [id], endings: {} }))
  repo.git('switch', '-qc', BRANCH)
  planFolder(repo.dir, 'demo-1').create(renderPlan(DRAFT))
  repo.change('.codex/tasks/active/demo-1/TASK.md', '[ ] T-01', '[x] T-01')
  repo.write('src/old-work.txt', 'done')
  repo.git('add', '-A')
  repo.git('commit', '-qm', 'DEMO-1 T-01. Write the serializer')

  expect([await work(), coder.prompts()]).toEqual([['waiting'], []])
  repo.git('switch', '-q', 'main')
  expect([await work(), issue.notices()]).toEqual([['done'], ['claimed', 'finished']])
  expect([coder.prompts().length, changed()]).toEqual([1, ['src/old-work.txt', 'src/step1.txt']])
})

test("`plan` keeps an issue's steps and open question, and `run` takes that plan up once it is ready", async () => {
  const { world, issue, coder, repo } = await startWork({
    fields: { points: [FEES], description: 'We need to export the list.\n\n1. Write it\n2. Ship it' },
    replies: { plan: planOf() },
  })
  world.tracker.attach(issue.state, 'columns.txt', 'text/plain', 'date, total')
  issue.edit({ description: `Use ${world.tracker.token}. ${issue.state.description}` })
  issue.say('lee', 'The margin is secret', { restricted: true })
  await issue.posted('question')
  vi.stubEnv('YOUTRACK_TOKEN', world.tracker.token)
  vi.stubEnv('XDG_STATE_HOME', world.folder)
  expect(await inProcess(planCommand, 'demo-1', { dir: repo.dir }, world)).toMatchObject({ exitCode: 3 })
  expect(issue.calls.at(-1).text).toContain('date, total')
  expect(issue.calls.at(-1).text).not.toContain('margin')
  expect(planFolder(repo.dir, 'demo-1').read()).toMatchObject({
    tasks: [{}, { title: 'Write it' }, { title: 'Ship it' }],
    decisions: [{ question: FEES.question, decision: undefined }],
  })
  for (const name of ['PLAN.md', 'request.md']) {
    expect(repo.read(`.codex/tasks/active/demo-1/${name}`)).toContain('Use [secret].')
  }
  repo.change('.codex/tasks/active/demo-1/TASK.md', 'Ship it', 'Ship it on Friday')
  issue.answer(FEES, FEES.addressee, 'the one with types')
  await issue.ready()
  expect(await inProcess(runCommand, 'DEMO-1', { dir: repo.dir }, world)).toMatchObject({
    exitCode: 0,
    stdout: expect.stringMatching(/done and verified[\s\S]*finished turn 2$/),
  })
  expect(coder.prompts()[1]).toMatch(/in the words "the one with types"[\s\S]*Ship it on Friday/)
})
