import { mistakeIn } from '../config/load.ts'
import type { Project } from '../triage/index.ts'
import { askModel, type ModelFlags } from './ask-model.ts'
import { askRepositories } from './ask-repositories.ts'
import { createAsk, type Prompter } from './questions.ts'

export interface Flags extends ModelFlags {
  url?: string
  projects?: string
  repository?: string[]
  language?: string
}

/** The questions of `init`. Without a `prompter`, each is answered by its flag or its default. */
export function createInterview(flags: Flags, prompter?: Prompter) {
  const ask = createAsk(prompter)

  const url = () =>
    ask({
      flag: '--url',
      given: flags.url,
      text: "YouTrack's address",
      mistake: (url) => mistakeIn({ youtrack: { url } }),
    })

  const language = () =>
    ask({
      flag: '--language',
      given: flags.language,
      text: "The team's main language",
      fallback: 'en',
      mistake: (language) => mistakeIn({ language }),
    })

  async function projects(open: Project[]): Promise<Project[]> {
    const keys = open.map(({ key }) => key).join(', ')
    const keysIn = (text: string) => text.toUpperCase().match(/[^\s,;]+/g) ?? [text]
    const find = (key: string) => open.find((project) => project.key.toUpperCase() === key)
    function mistake(text: string) {
      const unknown = keysIn(text).find((key) => !find(key))
      return unknown && `${unknown} is not among the projects that the bot can triage: ${keys}`
    }
    const question = { flag: '--projects', given: flags.projects, text: 'Projects to triage', fallback: keys, mistake }
    return [...new Set(keysIn(await ask(question)))].flatMap((key) => find(key) ?? [])
  }

  const repositories = (triaged: Project[], configFolder: string) =>
    askRepositories(
      ask,
      flags.repository ?? [],
      triaged.map(({ key }) => key),
      configFolder,
    )

  return { url, projects, repositories, language, model: () => askModel(ask, flags) }
}
