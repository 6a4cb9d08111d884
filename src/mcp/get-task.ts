import { z } from 'zod'
import { openClaim } from '../app/claims.ts'
import { type IssueState, readIssueState } from '../app/issue-state.ts'
import { currentVerdict, isFinished, isUndecided, type Ready } from '../triage/index.ts'
import { ShownQuestion, showQuestion } from './question.ts'
import { botLoginHint, defineTool, IssueId, urlOf } from './tool.ts'

const decided = { question: z.string(), decision: z.string(), by: z.string().nullable() }

const Task = z.object({
  goal: z.string(),
  checks: z.array(z.string()).describe('The work is done when all of these hold.'),
  decisions: z.array(z.object(decided)).describe('What people decided on this issue. It outranks the description.'),
  recalledDecisions: z
    .array(z.object({ ...decided, issueId: z.string() }))
    .describe('What people decided on other issues, and that applies here too.'),
  assumptions: z
    .array(z.object({ question: z.string(), assumed: z.string().nullable() }))
    .describe('Points that nobody answered. Where `assumed` is null, the choice is yours.'),
  files: z.array(z.string()).describe('Where the work probably lies.'),
  unread: z.array(z.string()).describe('What triage could not read, such as a video.'),
})

export const getTask = defineTool({
  name: 'get_task',
  title: 'Get the settled task',
  description:
    'Gives what was settled for an issue: the goal, the acceptance checks, the decisions and who made them, the ' +
    'assumptions and the files. If the issue is not ready, `task` is null and `next` says what to do. Call it ' +
    'again to see the answer to a question that you asked, and before you finish, since people may change the issue.',
  annotations: { readOnlyHint: true },
  inputSchema: z.object({ issueId: IssueId }),
  outputSchema: z.object({
    issueId: z.string(),
    url: z.string(),
    title: z.string().nullable(),
    status: z.enum(['ready', 'waiting', 'blocked', 'paused', 'queued', 'ignored', 'failed']),
    reason: z.string(),
    next: z.string().describe('What you should do now.'),
    task: Task.nullable(),
    questions: z.array(ShownQuestion).describe('While the issue is not ready: its open and answered questions.'),
  }),

  async run({ issueId }, tracker) {
    const state = await readIssueState(tracker, issueId)
    const { conversation, ready, status, reason } = state
    const { issue } = conversation
    const untold = {
      issueId: issue.key,
      url: urlOf(tracker, issue.key),
      status,
      title: null,
      task: null,
      questions: [],
    }
    // An ignored issue may be restricted, or a customer's ticket.
    if (status === 'ignored') {
      const next = `Triage does not cover this issue, so it has no task. ${botLoginHint(tracker) ?? ''}`.trim()
      return { ...untold, reason, next }
    }
    if (currentVerdict(conversation)?.restricted) {
      return { ...untold, reason: 'The comment that holds its verdict is restricted.', next: 'Do not work on it.' }
    }

    const privacy = issue.restricted ? ' The issue is restricted: keep its text out of commits and pull requests.' : ''
    const told = { ...untold, title: issue.summary, reason, next: nextStep(state) + privacy }
    if (ready) return { ...told, task: taskOf(ready.post) }
    const standing = conversation.questions.filter((one) => isUndecided(one) || one.state === 'decided')
    return { ...told, questions: standing.map(showQuestion) }
  },
})

function nextStep({ conversation, status }: IssueState): string {
  if (status === 'waiting')
    return 'Do not guess the answer. Leave the work that depends on it, and call get_task later.'
  if (status === 'blocked' || status === 'paused') return 'Do not work on it. A person must act first.'
  if (status !== 'ready') {
    const isSilent = !conversation.team.assignedToAgent && conversation.posted.size === 0
    return isSilent
      ? "A person's own clear issue gets a tag and no task. Have it assigned to the bot or an agent to get one."
      : 'Wait until the service has judged it, and call get_task again in a minute.'
  }
  const claim = openClaim(conversation)
  if (claim) return `The agent ${claim.post.agent} is already working on it. Leave it alone, unless you are that agent.`
  if (isFinished(conversation)) return 'An agent has already finished this work. Do not do it again.'
  return "Do the work. The issue's description is in the tracker. If a choice is for a person to make, use ask."
}

function taskOf({ goal, acceptance, decisions, recalled, assumptions, files, unread }: Ready): z.output<typeof Task> {
  return {
    goal,
    checks: acceptance,
    decisions: decisions.map(({ question, text, by }) => ({ question, decision: text, by })),
    recalledDecisions: recalled.map(({ issue, question, text, by }) => ({
      issueId: issue,
      question,
      decision: text,
      by,
    })),
    assumptions: assumptions.map(({ question, text }) => ({ question, assumed: text })),
    files,
    unread,
  }
}
