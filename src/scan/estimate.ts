import type { Config } from '../config/schema.ts'
import { trialPrompt } from '../judge/index.ts'
import { costOf, NO_TOKENS } from '../model/cost.ts'
import { partsOf } from '../model/tokens.ts'
import type { IssueHead, Settings } from '../triage/index.ts'

/** The estimate is made before any issue is read, so these are guesses at a usual one. */
const ISSUE_AND_NEIGHBOURS_TOKENS = 1500
const REPLY_TOKENS = 800
/** Where there is code, the model often asks to see more of it, and that is a second call. */
const CALLS_WITH_CODE = 2
const CHARACTERS_PER_TOKEN = 4

/** Roughly what it costs to judge these issues, with no help from any cache. */
export function estimateUsd(issues: IssueHead[], config: Config, settings: Settings): number {
  const instructions = partsOf(trialPrompt({ summary: '', description: '' }, settings)).join('')
  const withoutCode = instructions.length / CHARACTERS_PER_TOKEN + ISSUE_AND_NEIGHBOURS_TOKENS

  function usdFor({ project }: IssueHead): number {
    const repositories = config.projects[project.key.toUpperCase()]?.repository ?? []
    const input = repositories.reduce((sum, { tokens }) => sum + tokens, withoutCode)
    const oneCall = costOf({ ...NO_TOKENS, input, output: REPLY_TOKENS }, config.model) ?? 0
    return repositories.length > 0 ? CALLS_WITH_CODE * oneCall : oneCall
  }
  return issues.reduce((sum, issue) => sum + usdFor(issue), 0)
}
