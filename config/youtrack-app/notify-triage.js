const entities = require('@jetbrains/youtrack-scripting-api/entities')
const http = require('@jetbrains/youtrack-scripting-api/http')

// Before YouTrack 2026.2 a person's save waits for the call. The service's sweep makes up for one that is cut off.
const SYNC_TIMEOUT_MS = 500
const ASYNC_TIMEOUT_MS = 5000
const ACCEPTED = 202
const REMEDIES = {
  401: "Set the app's Webhook token to the service's WEBHOOK_TOKEN.",
  404: "Check the app's Service URL; the app adds /triage to it.",
}
const STOCK_LINKS = [
  'subtask of',
  'parent for',
  'depends on',
  'is required for',
  'duplicates',
  'is duplicated by',
  'relates to',
]

const warn = (text) => console.warn(`issue-triage: ${text}`)

/** An error that leaves a rule rolls back the person's save. */
const safely = (step) => (ctx) => {
  try {
    return step(ctx)
  } catch (error) {
    warn(error)
    return false
  }
}

const setting = (ctx, name) => (ctx.settings[name] || '').trim()
const gainsOrLoses = (set) => set.added.isNotEmpty() || set.removed.isNotEmpty()
/** YouTrack's sets have `find`, but no `some`. */
const someOf = (set, matches) => Boolean(set.find(matches))

function isByBot(ctx) {
  const bot = setting(ctx, 'botLogin').replace(/^@/, '')
  return ctx.currentUser?.login.toLowerCase() === bot.toLowerCase()
}

/**
 * Any field counts, since only the service knows which ones its config names. None is among the rule's requirements,
 * which would shut out a project that lacks it.
 */
const changesField = ({ issue }) => someOf(issue.project.fields, (field) => issue.fields.isChanged(field.name))

/** The documentation does not promise that the link types can be listed, so the stock ones are named as well. */
function changesLinks({ issue }) {
  const names = STOCK_LINKS.concat(Object.keys(issue.links))
  return names.some((name) => issue.links[name]?.added && gainsOrLoses(issue.links[name]))
}

/** Once a text is restricted, the service takes it out of its own comments. */
const changesVisibility = (entity) => gainsOrLoses(entity.permittedGroups) || gainsOrLoses(entity.permittedUsers)

/** Each is tried by itself, so one that fails hides no other. Those that read every comment come last. */
const CHANGES_THAT_MATTER = [
  ({ issue }) => issue.becomesReported || issue.becomesResolved || issue.becomesUnresolved,
  ({ issue }) => ['summary', 'description', 'project'].some((name) => issue.isChanged(name)),
  ({ issue }) => gainsOrLoses(issue.comments) || issue.editedComments.isNotEmpty(),
  ({ issue }) => gainsOrLoses(issue.attachments),
  changesField,
  changesLinks,
  ({ issue }) => changesVisibility(issue),
  ({ issue }) => someOf(issue.attachments, changesVisibility),
  ({ issue }) => someOf(issue.comments, changesVisibility),
  // A deleted comment that can still be restored is not in `comments.removed`: only its flag changes.
  ({ issue }) => someOf(issue.comments, (comment) => comment.isChanged('deleted')),
].map(safely)

const matters = (ctx) => ctx.issue.isReported && !isByBot(ctx) && CHANGES_THAT_MATTER.some((isMade) => isMade(ctx))

function connect(url, token, timeoutMs) {
  const connection = new http.Connection(url, null, timeoutMs)
  connection.addHeader('Content-Type', 'application/json')
  // A secret setting turns into a mask when it is joined to a string.
  connection.bearerAuth(token)
  return connection
}

/** `isSuccess` would also pass a redirect or a proxy's login page. */
function logFailure(issue, { code, exception }) {
  if (code === ACCEPTED) return
  const cause = code ? `the service answered ${code}` : `the service did not answer (${exception || 'timed out'})`
  warn(`${issue.id} was not delivered: ${cause}. ${REMEDIES[code] || "Check the service and the app's Service URL."}`)
}

function notify(ctx) {
  const url = setting(ctx, 'serviceUrl').replace(/\/+$/, '')
  const token = ctx.settings.webhookToken
  if (!url || !token) {
    warn(`${ctx.issue.id} was not sent. Fill in the app's Service URL and Webhook token.`)
    return
  }
  const payload = JSON.stringify({ issueId: ctx.issue.id })
  const connection = connect(url, token, ASYNC_TIMEOUT_MS)
  if (connection.postAsync) connection.postAsync('/triage', null, payload, 'onResponse')
  else logFailure(ctx.issue, connect(url, token, SYNC_TIMEOUT_MS).postSync('/triage', [], payload))
}

exports.rule = entities.Issue.onChange({
  title: 'Tell issue-triage about a change',
  guard: safely(matters),
  action: safely(notify),
  asyncFunctions: { onResponse: safely((ctx) => logFailure(ctx.issue, ctx.response)) },
  requirements: {},
})
