import { describe, expect, test } from 'vitest'
import { lastUrlIn } from '../../../src/harness/work/deliver.ts'
import { workIssue } from '../../../src/harness/work/work-issue.ts'
import { CLEAR } from '../../support/points.ts'
import { scratch, WORK } from '../run/rig.ts'
import { addRemote, BRANCH, PLAN, planOf, startWork } from './rig.ts'

const PUSH = 'git push -q origin "$BRANCH"'

test("work starts from the fetched base in a prepared worktree, and the user's checkout stays as it is", async () => {
  const { issue, repo, work, worker, worktrees } = await startWork({
    script: `test -f src/app/installed && git switch -qc mine && git mv src/legacy/old.txt "src/[a] *.txt"; ${WORK}`,
    settings: {
      base: 'develop',
      setup: ['touch installed; echo x >> package.json'],
      verify: ['test -f installed; date +%N > report'],
    },
    files: { 'src/app/package.json': '{}' },
    replies: { plan: PLAN },
  })
  const remote = addRemote(repo)
  const base = remote.receive('README.md', 'The next release\n', { to: 'develop' })
  repo.write('.git/info/exclude', '.codex/\n')
  repo.git('switch', '-qc', 'spike')
  repo.git('commit', '-q', '--allow-empty', '-m', 'An experiment')
  repo.write('src/mine.txt', 'half an idea')
  const checkout = () => [repo.git('status', '--short', '--branch', '--ignored'), repo.git('rev-parse', 'HEAD')]
  const before = checkout()

  await issue.ready()
  const inPackage = { dir: repo.path('src/app') }
  expect(await workIssue(await worker(inPackage), 'DEMO-1', { step: true })).toMatchObject({ end: 'paused' })
  expect([checkout(), worktrees().length]).toEqual([before, 1])
  expect([await work(inPackage), checkout(), worktrees()]).toEqual([['done'], before, []])
  expect(repo.git('rev-parse', `${BRANCH}~2`)).toBe(base)
  expect(repo.git('diff', '--name-only', '--no-renames', base, BRANCH).split('\n')).toEqual([
    'src/[a] *.txt',
    'src/legacy/old.txt',
    'src/step1.txt',
    'src/step2.txt',
  ])
  expect([remote.branches(), issue.closing()]).toEqual([
    ['develop', 'main'],
    expect.stringContaining('not been pushed'),
  ])
})

test('a base that is missing or out of reach claims nothing, and a failed setup is a blocker', async () => {
  const { issue, coder, repo, work } = await startWork({ settings: { setup: ['echo no-registry; false'] } })
  await issue.ready()
  repo.git('branch', '-m', 'trunk')
  await expect(work()).rejects.toThrow('There is no branch main or master')
  repo.git('branch', '-m', 'master')
  repo.git('remote', 'add', 'origin', repo.path('gone'))
  expect([await work(), issue.notices()]).toEqual([['blocked'], []])
  repo.git('remote', 'remove', 'origin')
  expect([await work(), coder.prompts()]).toEqual([['blocked'], []])
  expect(issue.closing()).toMatch(/prepares the project failed[\s\S]*no-registry/)
})

test('a stray stays uncommitted, and a reply that allows it brings a wider plan', async () => {
  const { issue, work, changed, replies } = await startWork({
    script: `${WORK}; echo x > notes.txt`,
    fields: { reporter: 'olga' },
  })
  await issue.ready()
  expect([await work(), changed().includes('notes.txt')]).toEqual([['blocked'], false])
  expect(issue.closing().replace(/`.*?`|@olga|coder/g, '')).not.toMatch(/[a-z]/i)
  replies.plan = { ...planOf('Finish it'), scope: ['src/**', 'notes.txt'] }
  issue.say('olga', 'Заметки менять можно.')
  await issue.recheck()
  expect([await work(), changed().includes('notes.txt')]).toEqual([['done'], true])
})

describe('delivery', () => {
  test('gets the title as a variable and no secret of the service, runs no hook, and is retried without the agent', async () => {
    const seen = scratch()
    const hook = `hook=$(git rev-parse --git-common-dir)/hooks/pre-push; echo 'touch ${seen.path('hook')}' > $hook; chmod +x $hook`
    const summary = `Export "$(touch ${seen.path('title')})"`
    const { world, issue, coder, repo, work, commits } = await startWork({
      script: `${WORK}; ${hook}; env > ${seen.path('agent')}`,
      settings: {
        deliver: [PUSH, `env > ${seen.path('env')}; echo "Bad login $FORGE_TOKEN"; test -e ${seen.path('up')}`],
      },
      env: { FORGE_TOKEN: 'token-of-the-forge', VAULT_TOKEN: 'token-of-the-vault' },
      fields: { summary },
    })
    addRemote(repo)
    await issue.ready()
    expect(await work(repo, { env: { COPY: world.tracker.token } })).toEqual(['blocked'])
    expect(issue.closing()).toMatch(/could not be delivered[\s\S]*Bad login \[secret\]/)
    expect(seen.read('env')).toContain(`TITLE=DEMO-1: ${summary}`)
    expect([seen.read('env'), seen.read('agent')].map((env) => env.includes('token-of-the-forge'))).toEqual([
      true,
      false,
    ])
    for (const secret of [world.tracker.token, world.model.key, 'token-of-the-vault'])
      expect(seen.read('env')).not.toContain(secret)

    seen.write('up', '')
    await issue.recheck()
    expect([await work(), coder.prompts().length, commits().length]).toEqual([['done'], 1, 1])
    expect([seen.has('hook'), seen.has('title')]).toEqual([false, false])
  })

  test.each([
    ['git config remote.origin.receivepack', 'remote.origin.receivepack'],
    ['git config credential.helper', 'credential.helper'],
    ['git config extensions.worktreeConfig true; git config --worktree core.sshCommand', 'core.sshcommand'],
  ])('gives its logins to no program that the agent names with `%s`', async (command, key) => {
    const seen = scratch()
    const { issue, work, repo } = await startWork({
      script: `${WORK}; ${command} 'env > ${seen.path('env')}; git-receive-pack'`,
      settings: { deliver: [PUSH, `touch ${seen.path('delivered')}`] },
    })
    addRemote(repo)
    await issue.ready()
    expect([await work(repo), issue.closing()]).toEqual([['blocked'], expect.stringContaining(key)])
    expect([seen.has('env'), seen.has('delivered')]).toEqual([false, false])
  })

  test("keeps the user's own git settings, and those of Git LFS", async () => {
    const { issue, work, repo } = await startWork({
      settings: { setup: ['git config filter.lfs.clean "git-lfs clean -- %f"'], deliver: [PUSH] },
    })
    addRemote(repo)
    repo.git('config', 'credential.helper', 'store')
    await issue.ready()
    expect(await work(repo)).toEqual(['done'])
  })

  test('starts no script that the agent has changed', async () => {
    const { issue, work, repo } = await startWork({
      script: 'echo "touch $home/ran" > src/ship.sh',
      settings: { deliver: ['sh ./src/ship.sh'] },
    })
    await issue.ready()
    expect([await work(repo), issue.closing()]).toEqual([['blocked'], expect.stringContaining('deliver it by hand')])
  })

  test.each([
    ['See https://a.example/help\nOpened (https://a.example/pull/7).', 'https://a.example/pull/7'],
    ['{"html_url":"http://a.example:3000/pulls/1"}', 'http://a.example:3000/pulls/1'],
    ['To https://ann:hunter2@a.example/shop.git', 'https://a.example/shop.git'],
    ['https://a.example/pull/7 https://a.example/?token=hush', 'https://a.example/pull/7'],
    ['Everything up-to-date', undefined],
  ])('the link in %j is %s', (output, url) => {
    expect(lastUrlIn(output, (text) => text.replace('hush', '[secret]'))).toBe(url)
  })
})

test('a review round builds on the branch, with what others pushed; a conflict is a blocker until it is resolved', async () => {
  const { issue, coder, repo, work, changed, worktrees } = await startWork({ settings: { deliver: [PUSH] } })
  const remote = addRemote(repo)
  await issue.ready()
  await work()
  issue.say('ann', 'Thanks!')
  await issue.ready()
  expect(await work()).toEqual([])

  remote.receive('docs/review.md', 'By the reviewer\n', { from: BRANCH })
  remote.receive('src/step1.txt', 'By a colleague\n')
  issue.verdict = { acceptance: [...CLEAR.acceptance, 'The file has a header row.'] }
  issue.say('lee', 'The file needs a header row, for the importer.')
  await issue.ready()
  expect([await work(), worktrees()]).toEqual([['blocked'], []])
  expect(issue.closing()).toMatch(/merge conflict[\s\S]*src\/step1.txt/)

  remote.receive('src/step1.txt', 'By a colleague\n', { from: BRANCH })
  await issue.recheck()
  expect(await work()).toEqual(['done'])
  expect(repo.git('merge-base', 'origin/main', BRANCH)).toBe(repo.git('rev-parse', 'origin/main'))
  expect(repo.git('rev-parse', `origin/${BRANCH}`)).toBe(repo.git('rev-parse', BRANCH))
  expect(changed()).toEqual(['docs/review.md', 'src/step1.txt', 'src/step2.txt'])
  expect(coder.prompts()[1]).toMatch(/What it did: The list can be exported[\s\S]*lee:\n> The file needs a header row/)
})
