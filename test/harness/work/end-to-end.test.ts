import { cpSync } from 'node:fs'
import { expect, test } from 'vitest'
import { FEES } from '../../support/points.ts'
import { until } from '../../support/world.ts'
import { repository, scratch } from '../run/rig.ts'
import { BRANCH, holdTurn, startWork } from './rig.ts'

test('from a webhook, through a question before the work and one during it, to a verified branch', async () => {
  const row =
    '| D-02 | Which icon should the button have? | A disk: people know it / An arrow: it matches the menu | Open | |'
  const translation = {
    question: 'Какой значок поставить на кнопку?',
    options: ['Дискета: всем знакома', 'Стрелка: как в меню'],
  }
  const { world, issue, coder, repo, command, commits } = await startWork({
    script: `if test $n = 2; then echo '${row}'; else echo done > src/step$n.txt; fi`,
    settings: { verify: ['test -f src/step3.txt'] },
    fields: { reporter: 'olga', points: [FEES] },
    replies: { translation },
  })
  await issue.ping()
  await issue.posted('question')
  issue.say(FEES.addressee, '2')
  await issue.becomes('ready')

  expect(await command('--once')).toMatchObject({ exitCode: 3 })
  expect((await issue.posted('question', 2)).text).toMatch(/^@olga, вопрос 2: .*Какой значок[\s\S]*2\. Стрелка/)
  expect([repo.git('branch', '--show-current'), repo.git('status', '--porcelain')]).toEqual(['main', ''])
  await issue.becomes('waiting')
  issue.say('olga', '2')
  await issue.becomes('ready')
  await world.quiet()

  expect(await command('--once')).toMatchObject({ exitCode: 0, stdout: expect.stringContaining('done and verified') })
  expect(coder.prompts()[0]).toContain(`${FEES.options[1]} — Decided by ${FEES.addressee}`)
  expect(coder.prompts()[2]).toMatch(/Which icon.*Стрелка: как в меню — Decided by olga[\s\S]*Your task: T-02/)
  expect(commits()).toEqual([
    'DEMO-1 T-01. Write the serializer',
    'DEMO-1: unfinished work',
    'DEMO-1 T-02. Add the button',
  ])
  expect(repo.git('diff', '--name-only', 'main', BRANCH).split('\n')).toEqual([
    ...['PLAN.md', 'TASK.md', 'execution_log.json', 'request.md'].map(
      (name) => `.codex/tasks/completed/demo-1/${name}`,
    ),
    'src/step1.txt',
    'src/step3.txt',
  ])
  expect(issue.notices()).toEqual(['claimed', 'finished'])
  expect(issue.comments('notice')[1].text).toMatch(
    /^@olga, .*[а-я].*`issue-triage\/demo-1`[\s\S]*`test -f src\/step3.txt`/,
  )
  await world.quiet()
  await issue.becomes('ready')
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
  expect([coder.prompts().length, issue.notices()]).toEqual([2, ['claimed', 'finished']])
  expect(repos.filter((each) => each.git('branch', '--list', BRANCH))).toHaveLength(1)
})

test("a worker that is killed keeps its claim, resumes, and commits nothing of a person's", async () => {
  const { issue, coder, repo, work, command, held, commits } = await startWork({
    script: `echo done > src/step$n.txt; ${holdTurn(2)}`,
  })
  await issue.ready()
  const watching = command()
  await held()
  watching.kill('SIGKILL')
  await watching
  const copy = scratch()
  cpSync(repo.dir, copy.dir, { recursive: true })
  expect(await work(copy)).toEqual([])

  repo.write('src/mine.txt', 'mine')
  await expect(work()).rejects.toThrow('uncommitted changes: src/mine.txt.')
  repo.git('stash', '--include-untracked', '--', 'src/mine.txt')
  expect(await work()).toEqual(['done'])
  expect([coder.prompts().length, issue.notices()]).toEqual([3, ['claimed', 'finished']])
  expect(commits()).toEqual(['DEMO-1 T-01. Write the serializer', 'DEMO-1 T-02. Add the button'])
  expect(repo.git('branch', '--show-current')).toBe('main')
})
