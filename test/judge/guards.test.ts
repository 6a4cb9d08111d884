import fc from 'fast-check'
import { expect, test } from 'vitest'
import { settingsFor } from '../../src/app/settings.ts'
import { parseConfig } from '../../src/config/load.ts'
import { createCodeCutter } from '../../src/judge/guards/code-lines.ts'
import { afterRepair } from '../../src/judge/repair.ts'
import { Reply } from '../../src/judge/reply.ts'
import { buildConversation, draftIssue, NOTHING_SAVED } from '../../src/triage/index.ts'
import { CLEAR, DELAY } from '../support/points.ts'

const settings = settingsFor(parseConfig({}))
const about = (description) =>
  buildConversation(draftIssue({ summary: 'Any', description }, 'bot'), NOTHING_SAVED, settings)
const reply = (fields) => Reply.parse({ ...CLEAR, ...fields })
const json = (fields) => JSON.stringify({ ...CLEAR, ...fields })
const HOLD = { reason: 'too-large', text: 'Two tasks.', parts: ['One', 'Two'] }

function outcome(answered) {
  try {
    const result = afterRepair(about(''), { reply: reply(), ...answered }, { items: [], code: null })
    if (!result) return 'asked afresh'
    if (!result.feasible || result.hold) return 'blocked'
    return result.questions.some(({ risk }) => risk >= settings.questions.minRisk) ? 'asks' : 'ready'
  } catch {
    return 'fails'
  }
}

test.each([
  ['a risk as a fraction', json({ questions: [{ ...DELAY, risk: 0.9 }] }), 'fails'],
  ['a risk in words', json({ questions: [{ ...DELAY, risk: 'high' }] }), 'fails'],
  ['a question with no risk', json({ questions: [{ question: 'Which one' }] }), 'fails'],
  ['questions as plain strings', json({ questions: ['Which one?'] }), 'fails'],
  ['JSON that breaks off in a question', json({ questions: [DELAY] }).split('"options"')[0], 'fails'],
  ['two objects', `${json({ questions: [DELAY] })}\n${json()}`, 'fails'],
  ['YAML', 'feasible: false\nobstacle: no access', 'fails'],
  ['a hold with no text', json({ hold: { reason: 'done' } }), 'fails'],
  ['an obstacle under another shape', json({ feasible: 'no' }), 'fails'],
  ['a question in prose', 'Before I judge: which rows are meant?', 'fails'],
  ['other prose', 'This needs access to the bank, which the team does not seem to have.', 'asked afresh'],
  ['a slight point with a wrong field', json({ questions: [{ ...DELAY, risk: 5, independent: 'yes' }] }), 'ready'],
  ['a clear verdict with a wrong field', json({ acceptance: 'one' }), 'ready'],
  ['noise', 'OK', 'ready'],
])('a clean repair of %s', (_name, firstText, expected) => {
  expect(outcome({ firstText })).toBe(expected)
})

test('a fraction that is mended to a low risk is still asked', () => {
  const firstText = json({ questions: [{ ...DELAY, risk: 0.9 }] })
  expect(outcome({ firstText, reply: reply({ questions: [{ ...DELAY, risk: 1 }] }) })).toBe('asks')
})

test.each([
  [{ questions: [DELAY] }, {}, 'asks'],
  [{ questions: [DELAY] }, { questions: [{ ...DELAY, risk: 5 }] }, 'asks'],
  [{ questions: [DELAY] }, { look: ['src'] }, 'asks'],
  [{ feasible: false, obstacle: 'No access.' }, {}, 'blocked'],
  [{ hold: HOLD }, {}, 'blocked'],
])('a well-formed %j, repaired to %j, still %s', (before, after, expected) => {
  expect(outcome({ beforeRepair: reply(before), reply: reply(after) })).toBe(expected)
})

test.each([[[]], [[{ question: 1, status: 'answered', evidence: 'back', decision: 'As before' }]]])(
  'a decision that was taken back stays so when the repair gives %j',
  (answers) => {
    const beforeRepair = reply({ answers: [{ question: 1, status: 'open', evidence: 'inexact' }] })
    expect(afterRepair(about(''), { beforeRepair, reply: reply({ answers }) }).answers).toEqual(beforeRepair.answers)
  },
)

const LINE = "const rows = selectInvoices(list, { skipState: 'void', limit: 500 })"
const SPACED = 'if (a && b && c) { return x + y + z * 2 + w }'
const PATH = 'src/features/invoices/export/select-invoices-to-export.ts'
const code = { looks: [], excerpts: [{ path: PATH, text: `import '${PATH}'\n  ${LINE}\n${SPACED}\nreturn rows` }] }
const cut = (text, description = '') => createCodeCutter(about(description), { code })(text)

test.each([
  [`It runs \`${LINE}\` first.`, 'It runs `[…]` first.'],
  [`It runs ${LINE.replaceAll(' ', '')}.`, 'It runs […].'],
  [`It runs ${LINE.slice(13)}.`, 'It runs […].'],
  [`See ${SPACED}`, 'See […]'],
  ['It calls selectInvoices, and then return rows.', undefined],
  [`It is in ${PATH}.`, undefined],
])('code is cut out of %j', (text, expected = text) => {
  expect(cut(text)).toBe(expected)
})

test('a line that the issue holds may be repeated, and no other survives whatever surrounds it', () => {
  expect(cut(LINE, `It fails at ${LINE}`)).toBe(LINE)
  const property = fc.property(fc.string(), fc.string(), (before, after) => {
    expect(cut(`${before}${LINE}${after}${LINE}`)).not.toContain(LINE.slice(0, 50))
  })
  fc.assert(property, { seed: 1 })
})
