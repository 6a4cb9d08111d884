import { cpSync } from 'node:fs'
import { expect, test } from 'vitest'
import { readLog } from '../../../src/harness/plan/execution-log.ts'
import { planFolder } from '../../../src/harness/plan/folder.ts'
import { readWorkerFile } from '../../../src/harness/work/checkout-id.ts'
import { issuesInProgress, readProgress } from '../../../src/harness/work/progress.ts'
import { packageFile } from '../../../src/lib/files.ts'
import { scratch } from '../run/rig.ts'

const FIXTURE = packageFile('test/fixtures/plan-0.2')

test('the plan of a blocked run that release 0.2 wrote opens whole', () => {
  const folder = planFolder(scratch().dir, 'demo-1')
  cpSync(`${FIXTURE}/demo-1`, folder.path(), { recursive: true })
  const plan = folder.read()
  expect(plan).toMatchObject({
    base: '3446d054f1065571a0d8ee42764f54fc142a1249',
    fingerprints: { request: '6a759b7aded6', goal: 'ce6688b2a55e' },
    sources: ['4-11'],
    scope: ['src/**'],
    checks: ['e2e'],
    tasks: [{ done: true }, { title: 'Write the serializer', done: false }],
  })
  expect(readLog(folder, plan)).toMatchObject({ result: 'failed', steps: [{ attempts: 3 }] })
})

test("a worker's own files that release 0.2 wrote open whole", () => {
  const repository = { privateDir: `${FIXTURE}/worker` }
  expect(readWorkerFile(repository)).toMatchObject({
    id: '6cad7bc1-295e-4428-a680-b00398824831',
    seen: { root: '/srv/shop' },
  })
  expect(issuesInProgress(repository, 'coder')).toEqual(['2-9'])
  expect(readProgress(repository, '2-9')).toMatchObject({
    claim: '4-13',
    plan: 'made',
    warnings: ['Warning: not tried in a browser.'],
    failedBefore: [{ command: 'test -f src/button.txt' }],
    ending: { about: 'stopped', reason: { cause: 'checks' } },
  })
})
