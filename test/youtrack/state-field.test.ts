import { expect, test } from 'vitest'
import { Fault } from '../../src/lib/errors.ts'
import { moveState } from '../../src/youtrack/state-field.ts'
import { connectToSandbox } from './sandbox-http.ts'

const TRANSLATED = { localizedName: 'Состояние', translations: { 'In Progress': 'В обработке' } }
const MACHINE = {
  // The first transition bears the name of one state, and leads to another.
  transitions: { Open: { 'In Progress': 'On hold', start: 'In Progress', 'To Verify': 'To Verify' } },
}

async function issueWith(settings) {
  const { tracker, http } = await connectToSandbox()
  tracker.field('DEMO', 'State', settings)
  const issue = tracker.createIssue({ summary: 'Export', fields: { Points: 3, Notes: 'A text', Platforms: ['Web'] } })
  return {
    tracker,
    move: (field, state) => moveState(http, issue.key, field, state),
    state: () => tracker.fieldOf(issue, 'State'),
    writes: () => tracker.requests.filter(({ method }) => method !== 'GET').length,
  }
}

test.each([
  ['a plain field', {}, 'State', 'In Progress', 'In Progress'],
  ['names in another case', {}, 'sTATE', 'in progress ', 'In Progress'],
  ['translated names', TRANSLATED, 'состояние', 'в обработке', 'In Progress'],
  ['a state machine', MACHINE, 'state', 'in progress', 'In Progress'],
  ['a transition named after its state', MACHINE, 'State', 'To Verify', 'To Verify'],
  ['a translated state machine', { ...MACHINE, ...TRANSLATED }, 'Состояние', 'В обработке', 'In Progress'],
])('%s: the state moves, with one write however often it is asked for', async (_name, settings, field, to, end) => {
  const { move, state, writes } = await issueWith(settings)
  await move(field, to)
  await move(field, to)
  expect([state(), writes()]).toEqual([end, 1])
})

test.each([
  [{}, 'Stage', 'Done', /no field "Stage". Its fields are: State, Assignee.*youtrack\.stateField/],
  [TRANSLATED, 'State', 'Doing', /"Doing": State has no such value.*In Progress \(В обработке\)/],
  [MACHINE, 'State', 'Done', /no transition to it from "Open". It offers: .*start \(In Progress\)/],
])('a move that cannot be made names its cause, and writes nothing: %#', async (settings, field, to, cause) => {
  const { move, writes } = await issueWith(settings)
  const error = await move(field, to).catch((error) => error)
  expect(error).toBeInstanceOf(Fault)
  expect([error.message, error.transient, writes()]).toEqual([expect.stringMatching(cause), false, 0])
})

test('a change that a workflow refuses is blamed on the workflow, and an outage stays transient', async () => {
  const { tracker, move } = await issueWith({})
  const failWith = (status) => {
    tracker.fault = ({ method }) => (method === 'POST' ? { status, body: {} } : undefined)
    return move('State', 'Done')
  }
  await expect(failWith(400)).rejects.toThrow(/refused the change of State. A workflow/)
  await expect(failWith(503)).rejects.toMatchObject({ transient: true })
})
