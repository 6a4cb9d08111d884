import { mkdtemp, rm } from 'node:fs/promises'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { createCodebases } from '../code/index.ts'
import type { RepositoryConfig } from '../config/repository-schema.ts'
import type { Config } from '../config/schema.ts'
import type { Secrets } from '../config/secrets.ts'
import { type Finding, fail, ok, warn } from './finding.ts'

const UNENCRYPTED = /^http:\/\/(?!([^/]*@)?(localhost|127\.0\.0\.1|\[::1\])[:/])/

/** Fetches each project's repositories, and checks their size. */
export async function checkRepositories(config: Config, secrets: Pick<Secrets, 'get' | 'redact'>): Promise<Finding[]> {
  // Not the service's own folder: mirrors that another user, such as root, left there would be closed to the service.
  const dataDir = await mkdtemp(join(tmpdir(), 'issue-triage-doctor-'))
  const codebases = createCodebases({ dataDir, secrets })

  async function check(repository: RepositoryConfig): Promise<Finding[]> {
    const { commits, unread } = await codebases.open([repository])
    if (unread.length > 0) {
      return unread.map(({ repository: name, reason }) => fail(`The repository ${name} cannot be read. ${reason}`))
    }
    return commits.map(({ repository: name, commit }) => {
      const text = `The repository ${name} can be read, at commit ${commit.slice(0, 10)}.`
      return secrets.get('GIT_TOKEN') && UNENCRYPTED.test(repository.url)
        ? warn(`${text} But if its server asks for GIT_TOKEN, the token travels unencrypted. Use an https:// URL.`)
        : ok(text)
    })
  }

  try {
    const checks = Object.entries(config.projects).flatMap(([key, { repository: repositories, triage }]) =>
      (triage === 'off' ? [] : repositories).map(async (repository) =>
        (await check(repository)).map(({ level, text }) => ({ level, text: `${key}: ${text}` })),
      ),
    )
    return (await Promise.all(checks)).flat()
  } finally {
    await codebases.close()
    await rm(dataDir, { recursive: true, force: true })
  }
}
