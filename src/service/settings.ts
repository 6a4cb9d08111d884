import { typedWords } from '../comments/catalogue.ts'
import type { Config } from '../config/schema.ts'
import type { Settings } from '../triage/team.ts'

/** Stands in for the bot's login where there is no tracker to ask. */
const USUAL_BOT = 'triage-bot'

/** What the rules need to know. `account` is the login behind the YouTrack token. */
export const settingsFor = (config: Config, account = USUAL_BOT): Settings => ({
  ...config,
  bot: config.youtrack.botLogin ?? account,
  optionWords: typedWords('optionWords'),
  stopWords: typedWords('stopWords'),
})
