import type { Config } from '../config/schema.ts'
import { sameLogin } from '../triage/index.ts'
import type { YouTrack } from '../youtrack/client.ts'
import { readMarker } from '../youtrack/comments/marker.ts'
import { STATUS_TAGS } from '../youtrack/tags.ts'
import { checkProjects } from './check-projects.ts'
import { checkSweep } from './check-sweep.ts'
import { attempt, type Finding, fail, ok, unchecked, warn } from './finding.ts'
import { createSurvey, type Sample, type SharedTag, type Survey } from './survey.ts'

const ISSUES_WITH_MARKERS = 5

/** Sends nothing but GET. If the token or the address is wrong, that is thrown, and is all there is to say. */
export async function checkYouTrack(config: Config, youtrack: YouTrack): Promise<Finding[]> {
  const account = await youtrack.me()
  const bot = config.youtrack.botLogin ?? account
  const survey = createSurvey(youtrack.http)
  const issues = survey.sample('')
  const found = await Promise.all([
    attempt(async () => checkProjects(config, await youtrack.projects(), survey, bot)),
    attempt(async () => checkSweep(config, survey, await issues)),
    attempt(async () => checkTags(await survey.tags(), account)),
    attempt(
      () => checkLogins(config, survey),
      (text) => unchecked(`The logins in the config; the bot needs Read User Basic. ${text}`),
    ),
    attempt(async () => checkAccounts(survey, await issues, account), accountsHidden),
    attempt(
      async () => checkMarkers(survey, await issues, bot),
      (text) => unchecked(`Whether markers are hidden. ${text}`),
    ),
  ])
  return [
    ok(`${youtrack.url} answers, and YOUTRACK_TOKEN belongs to ${account}.`),
    ...found.flat(),
    unchecked("Whether webhooks arrive: assign an issue to the bot, and watch the service's log."),
  ]
}

function checkTags(tags: SharedTag[], bot: string): Finding[] {
  const findings = STATUS_TAGS.flatMap((name) => {
    const named = tags.filter((tag) => tag.name.toLowerCase() === name)
    // The service prefers someone else's tag too.
    const theirs = named.find(({ owner }) => !sameLogin(owner?.login ?? null, bot))
    if (theirs?.tagSharingSettings === false) {
      return warn(`The bot may not be able to add the tag "${name}". In its settings, let the bot add it to issues.`)
    }
    if (theirs || named[0]?.readSharingSettings) return []
    const problem = named[0] ? 'is private to the bot, so nobody sees it' : 'is missing or hidden from the bot'
    return fail(`The tag "${name}" ${problem}. As an administrator, create it and share it with the team and the bot.`)
  })
  return findings.length > 0 ? findings : [ok('The four status tags exist and are shared.')]
}

/** Never a failure: YouTrack also leaves out the accounts that the bot may not see. */
async function checkLogins(config: Config, survey: Survey): Promise<Finding[]> {
  const named = loginsIn(config)
  if (named.length === 0) return [warn('The config has no members, so only reporters and leads are asked. List them.')]
  const users = await survey.users()
  const findings = named.flatMap(({ key, login }) => {
    const user = users.find((one) => sameLogin(one.login, login))
    if (!user) return warn(`${key}: the bot sees no login ${login}. Correct it, or give the bot Read User Basic.`)
    return user.banned ? warn(`${key}: ${login} is banned, and cannot answer. Name someone else.`) : []
  })
  return findings.length > 0 ? findings : [ok('Every login in the config exists.')]
}

const accountsHidden = (cause: string) =>
  warn(`The bot cannot tell which accounts are guests or banned. Give it Read User Basic. ${cause}`)

/** Tries somebody else's account, since the bot can always read its own. */
async function checkAccounts(survey: Survey, issues: Sample[], bot: string): Promise<Finding[]> {
  const login = issues.find(({ reporter }) => reporter && !sameLogin(reporter, bot))?.reporter
  if (!login) return []
  const { guest, banned } = await survey.user(login)
  const isKnown = typeof guest === 'boolean' && typeof banned === 'boolean'
  return [isKnown ? ok('The bot can tell guests and banned accounts.') : accountsHidden(`It tried ${login}.`)]
}

function loginsIn({ members, projects, agents = {}, ignoreAuthors, youtrack }: Config) {
  return [
    ...Object.keys(members).map((login) => ({ key: 'members', login })),
    ...Object.entries(projects).map(([key, { lead }]) => ({ key: `projects.${key}.lead`, login: lead })),
    ...Object.entries(agents).map(([name, { login }]) => ({ key: `agents.${name}.login`, login })),
    ...ignoreAuthors.map((login) => ({ key: 'ignoreAuthors', login })),
    { key: 'youtrack.botLogin', login: youtrack.botLogin },
  ].flatMap(({ key, login }) => (login ? { key, login } : []))
}

/** `textPreview` is the comment as the server renders it. */
async function checkMarkers(survey: Survey, issues: Sample[], bot: string): Promise<Finding> {
  const triaged = issues.filter(({ tags }) => tags.some(({ name }) => STATUS_TAGS.includes(name.toLowerCase())))
  const threads = await Promise.all(
    triaged
      .slice(0, ISSUES_WITH_MARKERS)
      .map(async ({ id, key }) =>
        (await survey.comments(id))
          .filter(({ author, text }) => sameLogin(author?.login ?? null, bot) && readMarker(text ?? ''))
          .flatMap(({ textPreview }) => (textPreview ? { key, textPreview } : [])),
      ),
  )
  const rendered = threads.flat()
  if (rendered.length === 0)
    return unchecked('Whether markers are hidden: run doctor again once the bot has commented.')
  const shown = rendered.find(({ textPreview }) => textPreview.includes('issue-triage:v1:'))
  return shown
    ? warn(`The marker shows in the bot's comment on ${shown.key}. Triage works; ask people not to edit that line.`)
    : ok("The markers in the bot's comments are hidden.")
}
