import { z } from 'zod'
import type { Config } from '../config/schema.ts'
import type { Secrets } from '../config/secrets.ts'
import { UsageError } from '../lib/errors.ts'
import type { Issue, IssueHead, Project } from '../triage/index.ts'
import { createAccounts } from './accounts.ts'
import { readArticle } from './articles.ts'
import { createHttp, unlessMissing } from './http.ts'
import { segment } from './ids.ts'
import * as json from './schemas.ts'
import { moveState } from './state-field.ts'
import { createTags } from './tags.ts'
import { toHead, toIssue } from './to-issue.ts'

const Created = z.object({ id: z.string(), created: z.number() })

export type YouTrack = ReturnType<typeof createYouTrack>

/** Every command reads and writes the tracker through this. A read of what is missing or hidden gives `undefined`. */
export function createYouTrack({ url, timeout, assigneeField, stateField }: Config['youtrack'], secrets: Secrets) {
  if (!url) throw new UsageError('youtrack.url is not set. Add it to the config, or run `issue-triage init`.')
  secrets.require('YOUTRACK_TOKEN')
  const http = createHttp(url, timeout, secrets)
  const get = <Value>(path: string, schema: z.ZodType<Value>, fields: string) =>
    http.call('GET', path, schema, { fields })
  const issuePath = (id: string) => `issues/${segment(id)}`
  const changeComment = (issueId: string, id: string, change: object) =>
    http.call('POST', `${issuePath(issueId)}/comments/${segment(id)}`, json.Entity, { fields: 'id' }, change)
  const accounts = createAccounts(http)

  return {
    url,
    http,
    tags: createTags(http),
    download: http.download,

    redact: secrets.redact,
    me: accounts.me,
    accounts: accounts.named,

    databaseId: async (id: string): Promise<string | undefined> =>
      (await get(issuePath(id), json.Entity, 'id').catch(unlessMissing))?.id,

    async issue(id: string): Promise<Issue | undefined> {
      const readAt = Date.now()
      const issue = await Promise.all([
        get(issuePath(id), json.IssueJson, json.ISSUE_FIELDS),
        http.all(`${issuePath(id)}/comments`, z.array(json.CommentJson), { fields: json.COMMENT_FIELDS }),
      ]).then(([raw, comments]) => toIssue(raw, comments, assigneeField, readAt), unlessMissing)
      await accounts.noteLogins(issue?.accounts ?? [])
      return issue
    },

    /** A query that YouTrack cannot parse matches everything, so check each hit again. */
    async search(query: string, limit?: number): Promise<IssueHead[]> {
      const hits = await http.all('issues', z.array(json.HeadJson), { query, fields: json.HEAD_FIELDS }, limit)
      return hits.map((hit) => toHead(hit, assigneeField))
    },

    article: (id: string, projectKey: string) => readArticle(http, id, projectKey),

    moveState: (issueId: string, state: string) => moveState(http, issueId, stateField, state),

    projects: (): Promise<Project[]> =>
      http.all('admin/projects', z.array(json.ProjectJson), { fields: json.PROJECT_FIELDS }),

    /** Not idempotent: after a fault, read the issue before trying again. */
    createComment: (issueId: string, text: string) =>
      http.call(
        'POST',
        `${issuePath(issueId)}/comments`,
        Created,
        { fields: 'id,created' },
        { text: secrets.redact(text) },
      ),

    editComment: (issueId: string, id: string, text: string) =>
      changeComment(issueId, id, { text: secrets.redact(text) }),

    /** The restorable kind, since deleting for good takes a wider permission. */
    deleteComment: (issueId: string, id: string) => changeComment(issueId, id, { deleted: true }),
  }
}
