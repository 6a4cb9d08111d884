import { describe, expect, test } from 'vitest'
import { ACTIVE, agent, COMPLETED, carryOut, DRAFT, isRunning, planned, WORK } from './rig.ts'

const logOf = (repo, folder = COMPLETED) => JSON.parse(repo.read(`${folder}/execution_log.json`))

describe('a run', () => {
  test('gives each task its own step, the decisions and the results so far', async () => {
    const [repo, coder] = [
      planned(),
      agent(undefined, { verify: ['test -f src/step2.txt || { echo no-button; exit 1; }'] }),
    ]
    repo.change(`${ACTIVE}/TASK.md`, 'Add the button', '$&\n  - Olga wants it on the left')
    const { end, checks } = await carryOut(repo, coder.config)
    const [first, second, ...more] = coder.prompts()
    expect([end, checks.map(({ passed }) => passed), more]).toEqual(['done', [true], []])
    expect(first).toMatch(/for admins only[\s\S]*Quote every cell/)
    expect(first).not.toMatch(/toolbar|on the left|TASK\.md|completed\//)
    expect(second).toMatch(/finished turn 1[\s\S]*no-button[\s\S]*toolbar[\s\S]*on the left/)
    expect(second).not.toContain('Quote every cell')
    expect(repo.has(ACTIVE)).toBe(false)
    expect(repo.read(`${COMPLETED}/TASK.md`)).toContain(`- Base commit: ${repo.git('rev-parse', 'HEAD')}`)
    expect(repo.read(`${COMPLETED}/TASK.md`)).toContain('  - Result: finished turn 2')
    expect(logOf(repo)).toMatchObject({ result: 'verified', steps: [{ checks: [{ passed: false }] }, { number: 2 }] })
    expect(repo.git('log', '--oneline').split('\n')).toHaveLength(1)
  })

  test('with no scope and no checks says so', async () => {
    const repo = planned({ scope: [], outOfScope: [] })
    const { end, said } = await carryOut(repo, agent('echo x > README.md').config)
    expect([end, logOf(repo).result]).toEqual(['done', 'unverified'])
    expect(said).toContain('the whole repository')
  })

  test('passes on only the variables that are named, and blanks keys in the result', async () => {
    const repo = planned()
    const env = { CODEX_API_KEY: 'key-of-the-agent', YOUTRACK_TOKEN: 'token-of-the-tracker', OTHER: 'other' }
    const verify = ['test -n "$CODEX_API_KEY" -a -z "$YOUTRACK_TOKEN$OTHER"']
    const coder = agent(`${WORK}; echo "[$CODEX_API_KEY][$YOUTRACK_TOKEN][$OTHER]"`, { env: ['CODEX_API_KEY'], verify })
    expect((await carryOut(repo, coder.config, { env })).end).toBe('done')
    expect(logOf(repo).steps[0].result).toBe('[[secret]][][]\nfinished turn 1')
  })

  test('keeps secrets out of every file of the plan', async () => {
    const repo = planned({ steps: DRAFT.steps.slice(0, 1) })
    const env = { HTTPS_PROXY: 'http://ann:hush-of-the-proxy@proxy.invalid', GH_PAT: 'hush-of-github' }
    const script = `${WORK}; echo $HTTPS_PROXY $GH_PAT | tee -a ${ACTIVE}/PLAN.md`
    await carryOut(repo, agent(script, { env: Object.keys(env), verify: [': hush-of-github'] }).config, { env })
    for (const name of ['TASK.md', 'PLAN.md', 'execution_log.json', 'set-aside/PLAN.1.md']) {
      expect(repo.read(`${COMPLETED}/${name}`)).toContain('secret]')
      expect(repo.read(`${COMPLETED}/${name}`)).not.toContain('hush')
    }
  })

  test("runs the named checks that the plan picks, in the monorepo's package", async () => {
    const repo = planned({}, { 'src/api/package.json': '{}', 'src/api/lib/a.js': '' })
    repo.change(`${ACTIVE}/PLAN.md`, '- Scope:', '- Extra checks: e2e\n$&')
    const coder = agent(undefined, { verify: ['test -f package.json'], checks: { e2e: 'test -d lib', load: 'false' } })
    const { checks } = await carryOut(repo, coder.config, { dir: repo.path('src/api/lib') })
    expect(checks).toMatchObject(['test -f package.json', 'test -d lib'].map((command) => ({ command, passed: true })))
    expect(coder.prompts()[0]).toContain('must exit 0, run in src/api:')
  })

  test('verifies a plan whose tasks were all ticked by hand, and has the last one repaired', async () => {
    const [repo, coder] = [planned(), agent(undefined, { verify: ['test -f src/step1.txt'] })]
    repo.change(`${ACTIVE}/TASK.md`, /\[ \]/g, '[x]')
    expect((await carryOut(repo, coder.config)).end).toBe('done')
    expect(coder.prompts()).toEqual([expect.stringMatching(/T-02\. Add the button[\s\S]*What went wrong/)])
  })
})

describe('a blocker', () => {
  test.each([
    [
      'a check that keeps failing',
      WORK,
      { verify: ['echo wrong total; false'] },
      4,
      /T-02: A check failed[\s\S]*wrong total/,
    ],
    [
      'a last check that cannot run',
      WORK,
      { verify: ['no-such-program'] },
      2,
      /T-02: A check cannot run \(exit code 127\)/,
    ],
    [
      'an executor that fails',
      'echo no credit >&2; exit 7',
      {},
      1,
      /T-01: The executor failed \(exit code 7\)\. no credit/,
    ],
    ['an executor that changes nothing', '', { verify: ['true'] }, 4, /T-02: The executor changed nothing/],
    ['a stray file', 'echo x > stray.txt', {}, 3, /T-01: Files outside the scope have changed: stray.txt/],
    ['a file moved out of an excluded folder', 'mv src/legacy/old.txt src/', {}, 3, /src\/legacy\/old.txt/],
    ['a stray commit', 'echo $n > README.md; git -c user.name=A -c user.email=a@b.c commit -qam x', {}, 3, /README.md/],
    ["another plan's file", 'sleep 0.02; echo x > .codex/tasks/active/other.md', {}, 3, /active\/other.md/],
    ['a stray file that a check writes too', 'echo x > out.txt', { verify: ['echo y > out.txt'] }, 3, /out.txt/],
  ])('%s leaves the task unticked', async (_, script, settings, turns, reason) => {
    const [repo, coder] = [planned(), agent(script, settings)]
    const { blocker } = await carryOut(repo, coder.config)
    expect(blocker).toMatch(reason)
    expect(coder.prompts()).toHaveLength(turns)
    expect(repo.read(`${ACTIVE}/TASK.md`)).toMatch(/- Status: Blocked\n.*\n {2}- Blocker: [\s\S]*$/)
    expect(repo.read(`${ACTIVE}/TASK.md`)).toContain('- [ ] T-02')
    expect(logOf(repo, ACTIVE).result).toBe('failed')
  })

  test('an executor that is not installed is named', async () => {
    const { blocker } = await carryOut(planned(), { command: ['no-such-agent', '--go'] })
    expect(blocker).toMatch(/exit code 127.*no-such-agent/)
  })

  test('a deadline ends the whole process group', async () => {
    const coder = agent('(trap "" TERM; sleep 100) & echo $! > $home/pid; sleep 100', { timeout: '300ms' })
    expect((await carryOut(planned(), coder.config)).blocker).toContain('outlasted its timeout')
    await expect.poll(() => isRunning(coder.home.read('pid'))).toBe(false)
  })

  test('a process left in the background is no blocker, and is ended', async () => {
    const coder = agent(`${WORK}; sleep 100 & echo $! > $home/pid`)
    expect((await carryOut(planned(), coder.config)).end).toBe('done')
    await expect.poll(() => isRunning(coder.home.read('pid'))).toBe(false)
  })
})

describe('the scope', () => {
  test('a stray is fed back, and never reverted by the runner', async () => {
    const coder = agent(
      'case $n in 1) echo x > "a b é.txt";; 2) grep -q "a b é.txt" $prompt && rm "a b é.txt";; *) touch src/a;; esac',
    )
    expect((await carryOut(planned(), coder.config)).end).toBe('done')
    expect(coder.prompts()).toHaveLength(3)
  })

  test("files that the checks write don't count, now or for the next plan", async () => {
    const [repo, settings] = [planned(), { verify: ['mkdir -p coverage; date +%N > coverage/report'] }]
    const coder = agent(`${WORK}; test $n = 1 || echo again > coverage/report`, settings)
    const unstarted = ['TASK.md', 'PLAN.md'].map((name) => [name, repo.read(`${ACTIVE}/${name}`)])
    expect((await carryOut(repo, coder.config)).end).toBe('done')
    repo.git('add', 'src')
    repo.git('commit', '-qm', 'Work')
    for (const [name, text] of unstarted) repo.write(`${ACTIVE}/${name}`, text)
    expect((await carryOut(repo, coder.config)).end).toBe('done')
    expect([repo.has(COMPLETED), repo.has(`${COMPLETED}.1`), coder.prompts().length]).toEqual([true, true, 4])
  })

  test("a person's other plans may lie uncommitted", async () => {
    const repo = planned()
    repo.write('.codex/tasks/active/other/PLAN.md', 'mine')
    expect((await carryOut(repo, agent().config)).end).toBe('done')
  })

  test('the file that a plan was made from may lie uncommitted, and is not taken for work', async () => {
    const repo = planned({ scope: [], outOfScope: [] })
    repo.write('export.md', '# Export')
    expect((await carryOut(repo, agent('').config)).blocker).toContain('changed nothing')
    expect((await carryOut(repo, agent().config)).end).toBe('done')
  })

  test("a new run refuses a person's uncommitted work", async () => {
    const [repo, coder] = [planned(), agent()]
    repo.write('src/mine.txt', 'mine')
    await expect(carryOut(repo, coder.config)).rejects.toThrow('uncommitted changes: src/mine.txt')
    expect([coder.prompts(), repo.read('src/mine.txt')]).toEqual([[], 'mine'])
  })

  test("a resumed run does not hand a person's change to the executor to undo", async () => {
    const [repo, coder] = [planned(), agent()]
    await carryOut(repo, coder.config, { step: true })
    await new Promise((resolve) => setTimeout(resolve, 20))
    repo.write('README.md', 'mine')
    await expect(carryOut(repo, coder.config)).rejects.toThrow('differ from the base commit: README.md')
    repo.git('commit', '-qm', 'Mine', 'README.md')
    repo.change(`${ACTIVE}/TASK.md`, /Base commit: \w+/, `Base commit: ${repo.git('rev-parse', '--short', 'HEAD')}`)
    expect([(await carryOut(repo, coder.config)).end, coder.prompts().length]).toEqual(['done', 2])
  })

  test('a stray that blocked one run still blocks the next', async () => {
    const repo = planned()
    await carryOut(repo, agent('echo x > stray.txt').config)
    expect((await carryOut(repo, agent().config)).blocker).toContain('stray.txt')
  })
})

describe('decisions', () => {
  const row = '| D-01 | Which icon? | Disk / Arrow | Open | |'

  test.each([
    ['printed', `echo 'I need to know: ${row}'`],
    ['printed as JSON', `printf '%s\\n' '{"result": "I need to know:\\n${row}\\nThanks"}'`],
    ['added as Decided', `echo '| D-02 | Which icon? | Disk / Arrow | Decided | Disk |' >> ${ACTIVE}/PLAN.md`],
  ])('one that is %s stops the run, and the task runs again', async (_, script) => {
    const [repo, coder] = [planned(), agent(`if test $n = 1; then ${script}; else ${WORK}; fi`)]
    const { open } = await carryOut(repo, coder.config)
    expect(open).toMatchObject([{ number: 2, question: 'Which icon?', options: 'Disk / Arrow' }])
    expect((await carryOut(repo, coder.config)).end).toBe('waiting')
    repo.change(`${ACTIVE}/PLAN.md`, '| Open | |', '| decided | An arrow |')
    expect((await carryOut(repo, coder.config)).end).toBe('done')
    expect(coder.prompts()[1]).toMatch(/An arrow[\s\S]*Your task: T-01/)
  })

  test.each([
    ['a status of its own', (text) => text, '| D-02 | Which icon? | Disk / Arrow | Needs input | |'],
    [
      "a person's extra column",
      (text) => text.replace(/^\| (ID|D-01) \|/gm, '$& Owner |'),
      '| D-02 | | Which icon? | Disk / Arrow | Open | |',
    ],
  ])('a new row survives with %s', async (_, edit, added) => {
    const repo = planned()
    const text = edit(repo.read(`${ACTIVE}/PLAN.md`))
    repo.write(`${ACTIVE}/PLAN.md`, text)
    const coder = agent(`cp $home/edited ${ACTIVE}/PLAN.md`)
    coder.home.write('edited', text.replace(/^\| D-01.*/m, `$&\n${added}`))
    expect((await carryOut(repo, coder.config)).open).toMatchObject([
      { question: 'Which icon?', options: 'Disk / Arrow' },
    ])
  })

  test('asking what is decided does not pass for doing the task', async () => {
    const ask = "echo '| D-02 | Which rows? | All / Filtered | Open | |'"
    const coder = agent(`${ask}; test $n != 2 || echo done > src/a.txt; sleep 0.02`)
    expect((await carryOut(planned(), coder.config)).blocker).toContain('T-02: The executor changed nothing')
    expect(coder.prompts()[1]).toMatch(/Your task: T-01[\s\S]*asked what is settled.*for admins only/)
  })

  test('an executor that echoes its prompt raises none', async () => {
    expect((await carryOut(planned(), agent(`${WORK}; cat $prompt ${ACTIVE}/PLAN.md`).config)).end).toBe('done')
  })

  test.each([
    ['ticks', `sed -i.bak 's/\\[ \\]/[x]/' ${ACTIVE}/TASK.md`],
    ['a wider scope', `sed -i.bak '/cope:/d; s/admins/all/' ${ACTIVE}/PLAN.md`],
    ['checks of its own', `echo '{"verify": ["true"]}' > ${ACTIVE}/plan.json`],
    ['a deleted folder', 'rm -r .codex'],
  ])("an executor's other edits are undone: %s", async (_, script) => {
    const repo = planned()
    const { blocker } = await carryOut(repo, agent(`${script}; echo x > stray.txt`).config)
    expect(blocker).toMatch(/T-01.*stray.txt/)
    expect(repo.read(`${ACTIVE}/TASK.md`)).toContain('- [ ] T-02')
    expect(repo.read(`${ACTIVE}/PLAN.md`)).toContain('for admins only')
    expect(repo.has(`${ACTIVE}/plan.json`)).toBe(false)
  })

  test('a folder that the executor moved comes back whole', async () => {
    const repo = planned()
    repo.write(`${ACTIVE}/notes.md`, 'mine')
    await carryOut(repo, agent('mv .codex/tasks/active .codex/tasks/completed; exit 1').config)
    expect([repo.read(`${ACTIVE}/notes.md`), repo.has(COMPLETED)]).toEqual(['mine', false])
  })

  test('what is undone is kept, since a person may have written it', async () => {
    const repo = planned()
    const { said } = await carryOut(
      repo,
      agent(`${WORK}; test $n = 2 || echo 'Ask finance' >> ${ACTIVE}/PLAN.md`).config,
    )
    expect(said).toContain('set-aside/PLAN.1.md')
    expect(repo.read(`${COMPLETED}/set-aside/PLAN.1.md`)).toContain('Ask finance')
  })
})
