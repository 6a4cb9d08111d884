import { expect, onTestFinished, test } from 'vitest'
import { parse } from 'yaml'
import { packageFile, readText } from '../../../src/lib/files.ts'
import { hasGitea, startGitea } from '../../support/gitea.ts'
import { CLEAR } from '../../support/points.ts'
import { addRemote, BRANCH, startWork } from './rig.ts'

test.skipIf(!hasGitea)("the manual's Gitea commands open a pull request, and a second run updates it", async () => {
  const { deliver } = parse(
    /## Gitea\n[\s\S]*?```yaml\n([\s\S]*?)```/.exec(readText(packageFile('docs/delivery.md')))[1],
  )
  const gitea = await startGitea()
  onTestFinished(gitea.close)
  const { pushUrl } = await gitea.createRepository('shop')
  const pulls = () => gitea.api(`repos/${gitea.user}/shop/pulls`)
  const { issue, repo, work } = await startWork({
    settings: { deliver },
    env: { GITEA_REPO: `${gitea.url}/api/v1/repos/${gitea.user}/shop`, GITEA_TOKEN: gitea.token },
    fields: { summary: 'Export "all" of $HOME' },
  })
  addRemote(repo, pushUrl)
  await issue.ready()
  expect(await work()).toEqual(['done'])
  const [opened] = await pulls()
  expect(opened).toMatchObject({
    title: `DEMO-1: ${issue.state.summary}`,
    head: { ref: BRANCH },
    base: { ref: 'main' },
  })
  expect(issue.closing()).toContain(`<${opened.html_url}>`)

  issue.verdict = { acceptance: [...CLEAR.acceptance, 'The file has a header row.'] }
  issue.say('lee', 'The file needs a header row.')
  await issue.ready()
  expect(await work()).toEqual(['done'])
  const head = { sha: repo.git('rev-parse', BRANCH) }
  const updated = [{ number: opened.number, head, body: expect.stringContaining('Met: The file has a header row.') }]
  expect(issue.closing()).toMatch(/^@ann, @lee, /)
  await expect.poll(pulls, { timeout: 10_000, interval: 300 }).toMatchObject(updated)
  expect(issue.closing()).toContain(`<${opened.html_url}>`)
})
