import { DEFAULT_MODEL } from '../config/known-models.ts'
import { mistakeIn } from '../config/load.ts'
import { UsageError } from '../lib/errors.ts'
import type { Project } from '../triage/index.ts'

export interface Flags {
  url?: string
  projects?: string
  language?: string
  provider?: string
  model?: string
  baseUrl?: string
  maxInputTokens?: string
}

/** Puts a question to the person at the terminal. */
export type Prompter = (question: string) => Promise<string>

interface Question {
  flag: string
  given: string | undefined
  text: string
  fallback?: string | undefined
  /** What is wrong with an answer, if anything. */
  mistake: (answer: string) => string | undefined
}

const USUAL_MODELS: Record<string, string> = { openai: DEFAULT_MODEL, deepseek: 'deepseek-flash' }

/** Takes each answer from its flag, else from the terminal if there is a `prompter`, else from its default. */
export function createInterview(flags: Flags, prompter?: Prompter) {
  async function answer({ flag, given, text, fallback, mistake }: Question): Promise<string> {
    if (given !== undefined || !prompter) {
      const value = (given ?? fallback)?.trim()
      if (!value) throw new UsageError(`Give ${flag}: ${text}.`)
      if (mistake(value)) throw new UsageError(`${flag}: ${mistake(value)}`)
      return value
    }
    for (let hint = ''; ; ) {
      const value = (await prompter(`${hint}${text}${fallback ? ` [${fallback}]` : ''}: `)).trim() || fallback
      if (value && !mistake(value)) return value
      hint = `  ${value ? mistake(value) : 'this one has no default'}\n`
    }
  }

  const url = () =>
    answer({
      flag: '--url',
      given: flags.url,
      text: "YouTrack's address",
      mistake: (url) => mistakeIn({ youtrack: { url } }),
    })

  const language = () =>
    answer({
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
    return [...new Set(keysIn(await answer(question)))].flatMap((key) => find(key) ?? [])
  }

  async function model() {
    const ask = (flag: string, given: string | undefined, key: string, text: string, fallback?: string) =>
      answer({ flag, given, text, fallback, mistake: (value) => mistakeIn({ model: { [key]: typed(key, value) } }) })
    const providers = 'Model provider (openai, deepseek, ollama, openrouter or compatible)'
    const provider = (await ask('--provider', flags.provider, 'provider', providers, 'openai')).toLowerCase()
    const name = await ask('--model', flags.model, 'name', "The model's name", USUAL_MODELS[provider])
    const baseUrl =
      (flags.baseUrl !== undefined || provider === 'compatible') &&
      (await ask('--base-url', flags.baseUrl, 'baseUrl', "The model API's address, ending in /v1"))
    const window = 'The most tokens in a request (OLLAMA_CONTEXT_LENGTH less 6000 for the reply)'
    const maxInputTokens =
      (flags.maxInputTokens !== undefined || provider === 'ollama') &&
      (await ask('--max-input-tokens', flags.maxInputTokens, 'maxInputTokens', window))
    return { provider, name, ...(baseUrl && { baseUrl }), ...(maxInputTokens && { maxInputTokens: +maxInputTokens }) }
  }

  return { url, projects, language, model }
}

const typed = (key: string, value: string) => (key === 'maxInputTokens' ? Number(value) : value)

export type ModelChoice = Awaited<ReturnType<ReturnType<typeof createInterview>['model']>>
