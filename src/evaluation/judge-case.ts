import { preview } from '../app/preview.ts'
import { settingsFor } from '../app/settings.ts'
import type { Codebase, Codebases } from '../code/index.ts'
import type { Config } from '../config/schema.ts'
import { createContextReader, type JudgingModel } from '../judge/index.ts'
import { Fault } from '../lib/errors.ts'
import { draftIssue, type Judgement } from '../triage/index.ts'
import type { Case } from './cases.ts'

export type JudgeCase = (row: Case, model: JudgingModel) => Promise<{ judgement: Judgement } | { failure: string }>

/** Judges a case as `check` judges a draft. Only the fields that are named in this file reach the model. */
export function createCaseJudge(config: Config, codebases: Codebases, redact: (text: string) => string): JudgeCase {
  /** The service would go on without the code, but the score would then say nothing about what was to be measured. */
  async function openCode({ repository, commit }: Case): Promise<Codebase | undefined> {
    if (!repository) return undefined
    const codebase = await codebases.open([repository], { commit })
    const [unread] = codebase.unread
    if (unread) throw new Fault('issue', `The repository ${unread.repository} cannot be read. ${unread.reason}`)
    return codebase
  }

  return async (row, model) => {
    const { title, description, team, language } = row
    const settings = settingsFor(withReporterLanguage(config, language))
    const issue = draftIssue({ summary: title, description, team }, settings.bot)
    const readContext = createContextReader({ seesImages: false, openCode: () => openCode(row) })
    try {
      const { judgement, reason } = await preview({ settings, model, readContext, redact }, issue)
      return judgement ? { judgement } : { failure: `The model was not asked. ${reason}` }
    } catch (fault) {
      if (!(fault instanceof Fault)) throw fault
      return { failure: fault.message }
    }
  }
}

/** The reporter is no member, and so has the default language. Members keep the one that they had. */
function withReporterLanguage(config: Config, language = config.language): Config {
  const members = Object.entries(config.members).map(([login, one]) => [login, { language: config.language, ...one }])
  return { ...config, language, members: Object.fromEntries(members) }
}
