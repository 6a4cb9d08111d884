// The usual design of a triage bot, to measure against. It keeps nothing: each webhook reads all of the issue, one
// request after another, asks the model about feasibility and then about ambiguity, and posts one comment.
import { readFileSync } from 'node:fs'
import { createServer } from 'node:http'

const config = JSON.parse(readFileSync(process.argv.at(-1), 'utf8'))
const BOT = 'triage-bot'
const CHECKS = {
  feasibility: 'Can the team described below do this issue now? Answer in JSON with `feasible` and `obstacle`.',
  ambiguity:
    'Does the issue below read in more than one way? If so, put one question with options to the right member, in ' +
    'their language. Answer in JSON with `questions`, which is empty when all is clear.',
}

async function send(url, token, body) {
  const headers = { authorization: `Bearer ${token}`, 'content-type': 'application/json' }
  const reply = await fetch(url, { headers, ...(body && { method: 'POST', body: JSON.stringify(body) }) })
  if (!reply.ok) throw new Error(`${reply.status} from ${url}`)
  return reply
}

const tracker = async (path, body) =>
  (await send(`${config.youtrack.url}/api/${path}`, process.env.YOUTRACK_TOKEN, body)).json()

async function check(name, content) {
  const messages = [
    { role: 'system', content: CHECKS[name] },
    { role: 'user', content },
  ]
  const body = { model: 'baseline', messages, metadata: { check: name } }
  const reply = await send(`${config.model.baseUrl}/chat/completions`, process.env.OPENAI_API_KEY, body)
  return JSON.parse((await reply.json()).choices[0].message.content)
}

async function read(id) {
  const issue = await tracker(`issues/${id}?fields=summary,description,project(id),attachments(url,mimeType)`)
  const project = await tracker(`admin/projects/${issue.project.id}?fields=description`)
  const comments = await tracker(`issues/${id}/comments?fields=text,author(login)&$top=10000`)
  if (comments.at(-1)?.author.login === BOT) return undefined

  const team = JSON.stringify({ about: project.description, members: config.members, agents: config.agents })
  const thread = comments.map(({ author, text }) => `${author.login}: ${text}`)
  const content = [{ type: 'text', text: [team, issue.summary, issue.description, ...thread].join('\n') }]
  for (const { url, mimeType } of issue.attachments) {
    const file = await send(new URL(url, config.youtrack.url), process.env.YOUTRACK_TOKEN)
    const base64 = Buffer.from(await file.arrayBuffer()).toString('base64')
    content.push({ type: 'image_url', image_url: { url: `data:${mimeType};base64,${base64}` } })
  }
  return content
}

async function commentOn(content) {
  const { feasible, obstacle } = await check('feasibility', content)
  if (!feasible) return `Blocked: ${obstacle}`
  const [asked] = (await check('ambiguity', content)).questions
  if (!asked) return 'Ready.'
  const options = asked.options.map((option, at) => `${at + 1}. ${option}`)
  return [`@${asked.addressee} ${asked.question}`, ...options].join('\n')
}

async function triage(id) {
  const content = await read(id)
  if (content) await tracker(`issues/${id}/comments`, { text: await commentOn(content) })
}

const lastRun = new Map()
createServer((request, response) => {
  const [, id] = /^\/triage\/(.+)/.exec(request.url) ?? []
  response.writeHead(id ? 202 : 200).end()
  if (!id) return
  const earlier = lastRun.get(id) ?? Promise.resolve()
  lastRun.set(id, earlier.then(() => triage(id)).catch(console.error))
}).listen(config.server.port, '127.0.0.1')
