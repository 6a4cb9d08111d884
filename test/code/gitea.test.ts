import { afterAll, beforeAll, describe, expect, test } from 'vitest'
import { parseConfig } from '../../src/config/load.ts'
import { checkRepositories } from '../../src/setup/check-repository.ts'
import { hasGitea, startGitea } from '../support/gitea.ts'
import { createFixtures, filesHolding, textOf } from './support.ts'

const { makeRepository, startService } = createFixtures()

describe.skipIf(!hasGitea)('a private repository on Gitea', () => {
  let gitea: Awaited<ReturnType<typeof startGitea>>
  let url: string
  beforeAll(async () => {
    gitea = await startGitea()
    const remote = await gitea.createRepository('shop')
    url = remote.url
    makeRepository({ 'src/tax.ts': 'const rate = 19\n' }).git('push', '--quiet', remote.pushUrl, 'main')
  })
  afterAll(() => gitea?.close())

  test('is read with the token, which is in no file afterwards', async () => {
    const service = startService({ token: gitea.token })
    const codebase = await service.open({ url })
    expect(codebase.unread).toEqual([])
    expect(textOf(await codebase.look(['src/tax.ts'], []))).toBe('const rate = 19')
    expect(filesHolding(service.dataDir, gitea.token)).toEqual([])
  })

  test('doctor names a wrong branch, URL or token, and a missing token', async () => {
    const check = (token, repository) => {
      const config = parseConfig({ projects: { DEMO: { repository } } })
      return checkRepositories(config, { get: () => token, redact: (text) => text })
    }
    const failure = (text) => ({ level: 'fail', text: expect.stringContaining(text) })
    expect(
      await check(gitea.token, [{ url }, { url, branch: 'release' }, { url: url.replace('shop', 'shoq') }]),
    ).toEqual([
      { level: 'ok', text: expect.stringContaining('DEMO: The repository shop can be read') },
      failure('DEMO: The repository shop cannot be read. It has no branch "release"'),
      failure('no git repository at that address'),
    ])
    expect(await check('0'.repeat(40), { url })).toEqual([failure('The server refused GIT_TOKEN')])
    expect(await check(undefined, { url })).toEqual([failure('Set the secret GIT_TOKEN')])
  })
})
