import type { IssueHead, RunNotice } from '../triage/index.ts'
import {
  availableAgents,
  type Conversation,
  type Posted,
  postsOf,
  runIdOf,
  type Settings,
  sameLogin,
} from '../triage/index.ts'
import type { ReadyIssueState } from './issue-state.ts'

export type Claim = Extract<RunNotice, { about: 'claimed' }>
export type Ending = Extract<RunNotice, { about: 'finished' | 'stopped' }>

/** Runs are counted per issue. Rival claims share a key, and of one key only the earliest comment counts. */
export const claimKey = (run: number): string => `claim:${run}`
export const endKey = (run: number): string => `end:${run}`

export const claimsOf = (conversation: Conversation): Posted<Claim>[] =>
  postsOf(conversation, 'notice').filter((comment): comment is Posted<Claim> => comment.post.about === 'claimed')

export const endingsOf = (conversation: Conversation): Ending[] =>
  postsOf(conversation, 'notice').flatMap(({ post }) =>
    post.about === 'finished' || post.about === 'stopped' ? [post] : [],
  )

/** A claim holds until its run has ended, through any questions and verdicts in between. */
export function openClaim(conversation: Conversation): Posted<Claim> | undefined {
  const claim = claimsOf(conversation).at(-1)
  return claim && !conversation.posted.has(endKey(claim.post.run)) ? claim : undefined
}

export const endingFor = (state: ReadyIssueState): Ending | undefined =>
  endingsOf(state.conversation).findLast(({ verdict }) => verdict === runIdOf(state.ready))

export function nextRun({ posted }: Conversation): number {
  const runs = [...posted.keys()].map((key) => Number(/^(?:claim|end):(\d+)$/.exec(key)?.[1] ?? 0))
  return Math.max(0, ...runs) + 1
}

const loginOf = ({ agents, bot }: Settings, name: string) => agents?.[name]?.login ?? bot

/** `best` is the agent that triage chose. It has its say only among the agents that the assignee could mean. */
export function isFor(name: string, issue: IssueHead, settings: Settings, best: string | null = null): boolean {
  const isAssigned = (login: string) => issue.assignees.some((assignee) => sameLogin(assignee, login))
  // With no agents in the config, the model is the only one.
  if (Object.keys(settings.agents ?? {}).length === 0) return isAssigned(settings.bot)
  const meant = availableAgents(settings, issue.project)
    .map((agent) => agent.name)
    .filter((agent) => isAssigned(loginOf(settings, agent)) || isAssigned(settings.bot))
  return meant.includes(name) && (best === null || best === name || !meant.includes(best))
}
