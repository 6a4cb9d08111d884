import { z } from 'zod'
import { checkDraft } from '../app/check.ts'
import { assumedPoints, isUndecided, pendingPoints, recommendationOf } from '../triage/index.ts'
import { defineTool } from './tool.ts'

export const checkDraftTool = defineTool({
  name: 'check_draft',
  title: 'Check a draft issue',
  description:
    'Judges an issue before it is filed, and gives every question that triage would ask about it. Settle those in ' +
    'the description, and the issue will not have to wait for answers. It writes nothing to the tracker. It calls a ' +
    'paid model, and may take half a minute.',
  annotations: { readOnlyHint: true },
  inputSchema: z.object({
    title: z.string().trim().min(1).max(1000),
    description: z.string().max(200_000).describe('The whole text of the issue, in Markdown.'),
    project: z
      .string()
      .trim()
      .optional()
      .describe("A project's key, such as DEMO. Give it, so that its code, notes and earlier decisions count."),
  }),
  outputSchema: z.object({
    status: z.string().describe('`ready`, `waiting` if it raises questions, or `blocked`.'),
    reason: z.string(),
    goal: z.string().nullable().describe('What an agent would take the draft to ask for.'),
    checks: z.array(z.string()),
    questions: z.array(
      z.object({
        question: z.string(),
        quote: z.string().nullable(),
        today: z.string().nullable().describe('How it works now, by the code.'),
        options: z.array(z.string()),
        recommendation: z.string().nullable(),
      }),
    ),
    assumptions: z.array(z.object({ question: z.string(), assumed: z.string().nullable() })),
    recalledDecisions: z.array(z.object({ issueId: z.string(), question: z.string(), decision: z.string() })),
    files: z.array(z.string()),
    parts: z.array(z.string()).describe('For a draft that is too large: the tasks to split it into.'),
    unread: z.array(z.string()).describe('What the model could not read.'),
  }),

  async run({ title, description, project }, connections, signal) {
    const draft = { title, description, project: project || undefined }
    const { status, reason, judgement, steps } = await checkDraft(connections, draft, {
      meter: connections.meter,
      signal,
    })
    const { conversation } = steps
    // The service asks a person one question at a time, but an author can settle them all at once.
    const points = [...conversation.questions.filter(isUndecided), ...pendingPoints(conversation)]
    return {
      status,
      reason: status === 'waiting' ? 'It can be read in more than one way.' : reason,
      goal: judgement?.goal || null,
      checks: judgement?.acceptance ?? [],
      questions: points.map((point) => {
        const { question, quote, today, options } = point
        return { question, quote, today, options, recommendation: recommendationOf(point) }
      }),
      assumptions: assumedPoints(conversation).map((one) => ({
        question: one.question,
        assumed: recommendationOf(one),
      })),
      recalledDecisions: (judgement?.recalled ?? []).map(({ issue, question, text }) => ({
        issueId: issue,
        question,
        decision: text,
      })),
      files: judgement?.files ?? [],
      parts: judgement?.hold?.reason === 'too-large' ? judgement.hold.items : [],
      unread: judgement?.unread ?? [],
    }
  },
})
