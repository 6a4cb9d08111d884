// Writes issues and questions straight into the store, for lists and periods that a conversation would take days to fill.
import ms from 'ms'
import { newRecord } from '../../../src/store/issues.ts'

export const ago = (time) => Date.now() - ms(time)

/** Adds DEMO-`number`. */
export async function addIssue({ service: { store } }, number, fields, ...questions) {
  const id = `7-${number}`
  const known = { known: 1, key: `DEMO-${number}`, summary: `Issue ${number}`, startedAt: ago('1d'), since: ago('1h') }
  await store.issues.save({ ...newRecord(id), ...known, ...fields })
  await store.issues.addAlias(known.key, id)
  for (const [index, question] of questions.entries()) {
    const row = { issueId: id, number: index + 1, addressee: 'ann', text: 'Which?', state: 'open', askedAt: ago('1d') }
    await store.db
      .insertInto('question')
      .values({ ...row, escalated: 0, ...question })
      .execute()
  }
}

export const decided = (recommended, chosen, answeredAt = ago('23h')) => ({
  state: 'decided',
  recommended,
  chosen,
  answeredAt,
})

export function addDecision({ service: { store } }, issueKey, text) {
  const where = { issueKey, project: issueKey.split('-')[0], summary: 'An issue', number: 1, question: 'Which?' }
  return store.decisions.replace(issueKey, [{ ...where, text, decidedBy: 'olga', decidedAt: ago('1h'), keywords: [] }])
}
