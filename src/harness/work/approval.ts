import { postOnce } from '../../app/post-once.ts'
import {
  bodyOf,
  type Conversation,
  createSourceFinder,
  type Question,
  sameLogin,
  toQuestion,
} from '../../triage/index.ts'
import { speaker } from '../../youtrack/comments/catalogue.ts'
import { plain } from '../../youtrack/comments/markdown.ts'
import type { Plan } from '../plan/folder.ts'
import { shorten } from '../plan/text.ts'
import { Blocker } from './blocker.ts'
import { PLAN_APPROVAL } from './issue-plan.ts'
import { type IssueJob, issueOf } from './job.ts'
import { publicText } from './public-text.ts'

const STEP_LENGTH = 400

export const lastQuestionNumber = ({ questions }: Conversation): number => questions.at(-1)?.number ?? 0

/** What the lead has said of the current plan. An answer by anyone else, or a withdrawn question, is none. */
export function approvalOf({ progress, state }: IssueJob): 'approved' | 'refused' | 'not answered' {
  const { approval } = progress
  if (approval === 'given') return 'approved'
  const isAboutPlan = ({ origin, number }: Question) => origin === PLAN_APPROVAL && number > (approval?.askAfter ?? 0)
  const question = state.conversation.questions.findLast(isAboutPlan)
  if (!question) return 'not answered'
  const { decision, addressee } = question
  if (question.state === 'overruled' && sameLogin(addressee, state.ready.post.overruledBy)) return 'approved'
  if (question.state !== 'decided' || !decision || !sameLogin(addressee, decision.by)) return 'not answered'
  return decision.option === 1 ? 'approved' : 'refused'
}

/** Puts the plan to the lead, whose login it returns. It goes out past `questions.max` too, since nothing works without it. */
export async function askForApproval(job: IssueJob, plan: Plan): Promise<string> {
  const { conversation } = job.state
  const { lead } = conversation.team
  if (!lead) throw new Blocker('question', 'The plan needs approval, and the project has no lead to ask.')
  const say = speaker(lead.language)
  const phrase = (key: string, files = '') =>
    say(key, { files: plain(files) })
      .map((node) => ('value' in node ? node.value : ''))
      .join('')

  const steps = plan.tasks
    .filter(({ done }) => !done)
    .map(({ number, title }) => [title, plan.steps.get(number)?.detail].filter(Boolean).join(' — '))
  const details = await Promise.all(steps.map(async (step) => shorten(await publicText(job, step), STEP_LENGTH)))
  const scope = (plan.scope.length ? plan.scope : ['**']).map((glob) => `\`${glob}\``).join(', ')
  const repeated = createSourceFinder(bodyOf(conversation.issue), conversation.remarks)(details)
  const point = {
    question: phrase('approvalQuestion'),
    options: [phrase('approvalYes'), phrase('approvalNo')],
    addressee: lead.login,
    quote: null,
    recommended: null,
    // Triage takes the steps out of the comment if one of these is restricted later.
    sources: { quote: [], wording: [...(job.state.ready.post.sources ?? []), ...repeated] },
  }
  await postOnce(job.worker, issueOf(job).id, {
    ...toQuestion(conversation, point),
    details: [...details, phrase('approvalScope', scope)],
    unread: [],
    origin: PLAN_APPROVAL,
  })
  return lead.login
}
