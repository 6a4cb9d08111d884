import { pMapIterable } from 'p-map'
import { z } from 'zod'
import { openClaim } from '../app/claims.ts'
import { readIssueState, type TrackerAccess } from '../app/issue-state.ts'
import { searchReadyIssues } from '../app/ready-issues.ts'
import { Fault } from '../lib/errors.ts'
import { withRetries } from '../lib/retry.ts'
import { type IssueHead, isFinished } from '../triage/index.ts'
import { botLoginHint, defineTool, urlOf } from './tool.ts'

const AT_ONCE = 8

const Listed = z.object({
  issueId: z.string(),
  url: z.string(),
  title: z.string().nullable().describe('Null for a restricted issue.'),
  goal: z.string().nullable().describe('Null for a restricted issue.'),
  assignees: z.array(z.string()),
  bestAgent: z.string().nullable().describe('The registered agent that triage found to fit best, if any.'),
  claimedBy: z
    .string()
    .nullable()
    .describe('The agent that is already working on it, if any. Leave such an issue alone.'),
})

const Unread = z.object({ issueId: z.string(), error: z.string() })

type Listed = z.output<typeof Listed>
type Unread = z.output<typeof Unread>

export const listReady = defineTool({
  name: 'list_ready',
  title: 'List ready issues',
  description:
    'Lists the issues that triage has found feasible and unambiguous, and that no agent has finished. The most ' +
    'urgent come first, and then the oldest. An issue that people have changed since its verdict is left out. ' +
    'Call get_task for the one that you take.',
  annotations: { readOnlyHint: true },
  inputSchema: z.object({
    project: z.string().trim().optional().describe("A project's key, such as DEMO. By default, all projects."),
    limit: z.int().min(1).max(100).default(20).describe('The most issues to list.'),
  }),
  outputSchema: z.object({
    issues: z.array(Listed),
    hasMore: z.boolean().describe('Whether the limit left out ready issues.'),
    unread: z.array(Unread).describe('Issues that may be ready, but could not be read.'),
    hint: z.string().optional().describe('Why the list may be wrongly empty.'),
  }),

  async run({ project, limit }, tracker, signal) {
    const hits = await withRetries(() => searchReadyIssues(tracker), signal)
    const wanted = project ? hits.filter((hit) => hit.project.key.toUpperCase() === project.toUpperCase()) : hits
    const issues: Listed[] = []
    const unread: Unread[] = []
    for await (const found of pMapIterable(wanted, (hit) => describe(tracker, hit), { concurrency: AT_ONCE })) {
      signal.throwIfAborted()
      if (!found) continue
      if ('error' in found) unread.push(found)
      else if (issues.length < limit) issues.push(found)
      else return { issues, hasMore: true, unread }
    }
    const hint = issues.length === 0 && botLoginHint(tracker)
    return { issues, hasMore: false, unread, ...(hint && { hint }) }
  },
})

async function describe(tracker: TrackerAccess, { id, key }: IssueHead): Promise<Listed | Unread | undefined> {
  try {
    const { conversation, ready } = await readIssueState(tracker, id)
    if (!ready || ready.restricted || isFinished(conversation)) return undefined
    const { issue } = conversation
    return {
      issueId: issue.key,
      url: urlOf(tracker, issue.key),
      // The list is read by an agent that is working on some other issue.
      title: issue.restricted ? null : issue.summary,
      goal: issue.restricted ? null : ready.post.goal,
      assignees: issue.assignees,
      bestAgent: ready.post.agent,
      claimedBy: openClaim(conversation)?.post.agent ?? null,
    }
  } catch (error) {
    if (!(error instanceof Fault)) throw error
    return { issueId: key, error: error.message }
  }
}
