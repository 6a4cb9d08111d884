import type { Config } from '../config/schema.ts'
import type { Settings } from '../triage/index.ts'
import type { YouTrack } from '../youtrack/client.ts'
import { typedWords } from '../youtrack/comments/catalogue.ts'

/** Stands in for the bot's login where there is no tracker to ask. */
const USUAL_BOT = 'triage-bot'

let words: Pick<Settings, 'optionWords' | 'stopWords'> | undefined

/** What the rules need to know. `account` is the login behind the YouTrack token. */
export function settingsFor(config: Config, account = USUAL_BOT): Settings {
  words ??= { optionWords: typedWords('optionWords'), stopWords: typedWords('stopWords') }
  return { ...config, ...words, bot: config.youtrack.botLogin ?? account }
}

/** The service posts as the token's account, so that is the bot, whatever its login is by now. */
export async function serviceSettings(config: Config, youtrack: Pick<YouTrack, 'me'>): Promise<Settings> {
  return { ...settingsFor(config), bot: await youtrack.me() }
}
