import { readFileSync } from 'node:fs'
import { runInNewContext } from 'node:vm'
import { packageFile } from '../../src/lib/files.ts'

const appFile = (name) => readFileSync(packageFile(`config/youtrack-app/${name}`), 'utf8')
const RULE = appFile('notify-triage.js')
const DECLARED_SETTINGS = Object.keys(JSON.parse(appFile('settings.json')).properties)

/** Only the http module can read a secret. As text it is a mask. */
const SECRET = { toString: () => '<***>' }
export const TOKEN = 'the-webhook-token'
const SETTINGS = { serviceUrl: 'https://triage.example.com', webhookToken: SECRET, botLogin: 'triage-bot' }
const FIELDS = ['Assignee', 'State', 'Type', 'Acceptance criteria', 'Исполнитель']
const LINKS = ['subtask of', 'depends on', 'is required for', 'duplicates', 'relates to', 'is tested by']

/** YouTrack's sets are not arrays. */
const setOf = (items) => ({ isNotEmpty: () => items.length > 0, find: (matches) => items.find(matches) })

/**
 * An issue in the middle of a save. `changes` holds what the save does: a flag (`becomesResolved`), a property
 * (`summary`), a custom field (`fields.State`) or a part of a set (`comments.added`).
 */
function issueDuring(changes, { draft = false, fields = FIELDS, links = LINKS, listsLinks = true }) {
  const has = (change) => changes.includes(change)
  const oneIf = (change) => setOf(has(change) ? [{}] : [])
  const tracked = (name, items = []) => ({
    ...setOf(items),
    added: oneIf(`${name}.added`),
    removed: oneIf(`${name}.removed`),
  })
  const entity = (prefix) => ({
    isChanged: (name) => has(prefix + name),
    permittedGroups: tracked(`${prefix}permittedGroups`),
    permittedUsers: tracked(`${prefix}permittedUsers`),
  })
  const botsQuestion = { author: { login: 'triage-bot' }, ...entity('comment.') }
  const linkSets = Object.fromEntries(links.map((name) => [name, tracked(name)]))
  return {
    ...entity(''),
    id: draft ? 'Issue.Draft' : 'DEMO-7',
    isReported: !draft,
    becomesReported: has('becomesReported'),
    becomesResolved: has('becomesResolved'),
    becomesUnresolved: has('becomesUnresolved'),
    project: { fields: setOf(fields.map((name) => ({ name }))) },
    fields: {
      isChanged(name) {
        if (!fields.includes(name)) throw new Error(`No field ${name}`)
        return has(`fields.${name}`)
      },
    },
    comments: tracked('comments', [entity('another comment.'), botsQuestion]),
    editedComments: oneIf('editedComments'),
    attachments: tracked('attachments', [entity('attachment.')]),
    tags: tracked('tags'),
    links: listsLinks ? linkSets : Object.create(linkSets),
  }
}

function httpModule(hasAsync, send, schedule) {
  function Connection(base, _sslKey, timeoutMs) {
    const headers = {}
    const post = (uri, body, holdsSave) => send({ url: base + uri, headers, body, timeoutMs, holdsSave })
    this.addHeader = (name, value) => Object.assign(headers, { [name]: value === SECRET ? TOKEN : value })
    this.bearerAuth = (token) => this.addHeader('Authorization', `Bearer ${token === SECRET ? TOKEN : token}`)
    this.postSync = (uri, _query, body) => post(uri, body, true)
    if (hasAsync) this.postAsync = (uri, _query, body, handler) => schedule(handler, () => post(uri, body, false))
  }
  return { Connection }
}

/** Runs the real rule as YouTrack does on a save. It throws if an error leaves the rule. */
export function save(changes, options = {}) {
  const { version = '2026.2', by = 'ann', respond = () => ({ code: 202, isSuccess: true }) } = options
  const requests = []
  const log = []
  const afterCommit = []
  const send = (request) => {
    requests.push(request)
    return respond()
  }
  const modules = {
    '@jetbrains/youtrack-scripting-api/entities': { Issue: { onChange: (rule) => rule } },
    '@jetbrains/youtrack-scripting-api/http': httpModule(version >= '2026.2', send, (...job) => afterCommit.push(job)),
  }
  const exports = {}
  runInNewContext(RULE, { exports, require: (name) => modules[name], console: { warn: (line) => log.push(line) } })

  const settings = { ...SETTINGS, ...options.settings }
  const ctx = {
    issue: { ...issueDuring(changes, options), ...options.issue },
    currentUser: by && { login: by },
    settings: Object.fromEntries(DECLARED_SETTINGS.map((name) => [name, settings[name]])),
  }
  if (exports.rule.guard(ctx)) exports.rule.action(ctx)
  for (const [handler, post] of afterCommit) exports.rule.asyncFunctions[handler]({ ...ctx, response: post() })
  return { requests, log }
}
