import fc from 'fast-check'
import { describe, expect, test } from 'vitest'
import { save, TOKEN } from './scripting-api.ts'

const MATTER = [
  'becomesReported',
  'becomesResolved',
  'becomesUnresolved',
  'summary',
  'description',
  'project',
  'fields.Assignee',
  'fields.Исполнитель',
  'fields.State',
  'fields.Type',
  'fields.Acceptance criteria',
  'comments.added',
  'comments.removed',
  'editedComments',
  'comment.deleted',
  'attachments.added',
  'attachments.removed',
  'subtask of.added',
  'subtask of.removed',
  'depends on.added',
  'is required for.removed',
  'duplicates.added',
  'relates to.added',
  'is tested by.added',
  'permittedGroups.added',
  'permittedUsers.removed',
  'comment.permittedUsers.added',
  'attachment.permittedGroups.added',
]
const OTHERS = ['tags.added', 'tags.removed', 'votes', 'comment.isPinned']

const SILENT = { requests: [], log: [] }
const SENT = { requests: [expect.anything()], log: [] }
const fail = () => {
  throw new Error('out of order')
}

describe('what fires the rule', () => {
  test.each(MATTER)('%s does', (change) => expect(save([change])).toEqual(SENT))

  test.each(OTHERS)('%s does not', (change) => expect(save([change])).toEqual(SILENT))

  test('a save is sent once if any change matters, unless it is on a draft or by the bot', () => {
    const changes = fc.subarray([...MATTER, ...OTHERS], { maxLength: 4 })
    const options = fc.record({ draft: fc.boolean(), by: fc.constantFrom('ann', 'triage-bot') })
    const property = fc.property(changes, options, (made, { draft, by }) => {
      const due = !draft && by === 'ann' && made.some((change) => MATTER.includes(change))
      expect(save(made, { draft, by })).toEqual(due ? SENT : SILENT)
    })
    fc.assert(property, { seed: 4 })
  })

  test.each(['comment.deleted', 'comments.removed'])("%s on the bot's question counts by who did it", (change) => {
    expect(save([change], { by: 'ann' })).toEqual(SENT)
    expect(save([change], { by: 'triage-bot' })).toEqual(SILENT)
  })

  test.each(['coder-bot', 'triage-bot-2', null])('a comment by %s is sent', (by) => {
    expect(save(['comments.added'], { by })).toEqual(SENT)
  })

  test("the bot's login may be typed loosely, and with none every account counts", () => {
    const byBot = (botLogin) => save(['comments.added'], { by: 'triage-bot', settings: { botLogin } })
    expect(byBot(' @Triage-Bot ')).toEqual(SILENT)
    expect(byBot(undefined)).toEqual(SENT)
  })

  test('the stock links count even where the link types cannot be listed', () => {
    expect(save(['depends on.removed'], { listsLinks: false })).toEqual(SENT)
  })

  test('a project needs no particular field or link type', () => {
    expect(save(['tags.added'], { fields: [], links: [] })).toEqual(SILENT)
    expect(save(['comment.deleted'], { fields: [], links: [] })).toEqual(SENT)
  })

  test('a check that throws is logged, and hides no other', () => {
    const result = save(['attachments.added'], { issue: { isChanged: fail } })
    expect(result).toEqual({ ...SENT, log: ['issue-triage: Error: out of order'] })
  })
})

describe.each([
  { version: '2025.3', holdsSave: true, timeoutMs: 500 },
  { version: '2026.2', holdsSave: false, timeoutMs: 5000 },
])('the call from YouTrack $version', ({ version, holdsSave, timeoutMs }) => {
  test.each(['https://ops.example.com/bot', ' https://ops.example.com/bot/ '])('sends only the id to "%s"', (url) => {
    const request = {
      url: 'https://ops.example.com/bot/triage',
      headers: { 'Content-Type': 'application/json', Authorization: `Bearer ${TOKEN}` },
      body: '{"issueId":"DEMO-7"}',
      holdsSave,
      timeoutMs,
    }
    expect(save(['summary'], { version, settings: { serviceUrl: url } })).toEqual({ requests: [request], log: [] })
  })

  test.each([
    [{ exception: 'Connection refused' }, /DEMO-7 was not delivered.*Connection refused/],
    [{}, /timed out/],
    [{ code: 401 }, /401.*WEBHOOK_TOKEN/],
    [{ code: 404 }, /404.*Service URL/],
    [{ code: 503 }, /503/],
    [{ code: 200, isSuccess: true }, /200.*Service URL/],
    [undefined, /TypeError/],
  ])('logs the reply %j and lets the save go on', (response, line) => {
    expect(save(['summary'], { version, respond: () => response }).log).toEqual([expect.stringMatching(line)])
  })

  test.each([{ serviceUrl: undefined }, { serviceUrl: ' ' }, { webhookToken: null }])('needs %o set', (settings) => {
    const log = [expect.stringMatching(/Fill in the app's Service URL and Webhook token/)]
    expect(save(['summary'], { version, settings })).toEqual({ requests: [], log })
  })
})

test('an error in the guard or in the call is logged, and does not fail the save', () => {
  expect(save(['summary'], { settings: { botLogin: { trim: fail } } }).log).toEqual([expect.stringMatching(/of order/)])
  expect(save(['summary'], { version: '2025.3', respond: fail }).log).toEqual([expect.stringMatching(/of order/)])
})
