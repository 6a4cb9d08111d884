// What doctor says of a project's fields, states, team and permissions.
import { expect, test } from 'vitest'
import { doctor, grant, like, soundWorld } from './doctor-rig.ts'

const STATES = { ready: 'Ready for agent', working: 'In Progress', review: 'To Verify' }
const BOARD = { when: { State: ['Ready for dev'], Type: ['Feature', 'Bug'] }, states: STATES }
const COMMENTING = ['READ_ISSUE', 'READ_COMMENT', 'CREATE_COMMENT', 'UPDATE_COMMENT', 'DELETE_COMMENT']

const worldWith = (project, config) => soundWorld({ config: { projects: { DEMO: project }, ...config } })

/** Replaces the replies to the paths that end in these texts. */
function answer({ tracker }, replies) {
  tracker.fault = ({ path }) => Object.entries(replies).find(([end]) => path.endsWith(end))?.[1]
}

test('names pass in any letter case or translated, also for a bot that sees the fields only on issues', async () => {
  const board = { when: { тип: ['ошибка', 'FEATURE'] }, states: { working: 'в обработке', review: 'done' } }
  const world = await worldWith(board, { youtrack: { stateField: 'состояние' } })
  const { tracker } = world
  tracker.field('DEMO', 'State', { localizedName: 'Состояние', translations: { 'In Progress': 'В обработке' } })
  tracker.field('DEMO', 'Type', { localizedName: 'Тип', translations: { Bug: 'Ошибка' } })
  tracker.createIssue({ summary: 'The latest', fields: { Type: 'Bug' } })
  const passes = {
    exitCode: 0,
    warnings: [],
    all: expect.stringMatching(/triage-bot\..*`when` names.*`states` names/s),
  }
  expect(await doctor(world)).toMatchObject(passes)
  answer(world, { '/customFields': { status: 403, body: {} } })
  expect(await doctor(world)).toMatchObject(passes)
})

test('each wrong name is listed, with the names that there are', async () => {
  const board = {
    when: { Kind: 'Bug', Type: ['Bug', 'Story'], Notes: 'x' },
    states: { ready: 'Done', working: 'Doing' },
  }
  const world = await soundWorld({ config: { projects: { DEMO: board } } })
  world.tracker.field('DEMO', 'Notes', { type: 'text' })
  expect((await doctor(world)).failed).toEqual(
    like(
      '`when` names the field "Kind", but the project has: State, Assignee, Priority, Type',
      '`when` names "Story", but the values of Type are: Bug, Feature, Task, Epic',
      '`when` names Notes, but it cannot match a text field',
      'states.ready names "Done", which resolves the issue',
      'states.working names "Doing", but the values of State are: Open, ',
    ),
  )
  world.config.youtrack.stateField = 'Stage'
  expect((await doctor(world)).failed.at(-1)).toMatch('youtrack.stateField names the field "Stage"')
})

test('a state machine is tried through the issues that are in each state', async () => {
  const world = await worldWith(BOARD)
  const transitions = { 'Ready for dev': { vet: 'Ready for agent' }, 'Ready for agent': { park: 'On hold' } }
  world.tracker.field('DEMO', 'State', { transitions })
  for (const State of Object.keys(transitions)) world.tracker.createIssue({ summary: State, fields: { State } })
  const { all, warnings, unchecked } = await doctor(world)
  expect(all).toMatch(/ok .*state machine leads to "Ready for agent"/)
  expect(warnings).toEqual(like(/not lead from "Ready for agent" to "In Progress" \(DEMO-3 is offered: park \(On hold/))
  expect(unchecked).toContainEqual(expect.stringMatching('state machine leads to "To Verify"'))
})

test.each([
  ['the bot, with no agents', undefined, [], ['triage-bot'], []],
  [
    'an agent',
    { coder: { login: 'coder-bot' }, other: { login: 'x', projects: ['OPS'] } },
    ['triage-bot'],
    ['coder-bot'],
    [],
  ],
  ['the bot, where agents have their own logins', { coder: { login: 'Coder-Bot' } }, ['coder-bot'], [], ['triage-bot']],
])("an account outside the project's team cannot be assigned: %s", async (_name, agents, team, failing, doubtful) => {
  const world = await worldWith({}, { agents })
  world.tracker.project('DEMO', { team: ['lee', ...team] })
  const { failed, warnings } = await doctor(world)
  const outsiders = (lines) =>
    lines.flatMap((line) => /^DEMO: .*cannot be assigned to (\S+)\. .*team/.exec(line)?.[1] ?? [])
  expect([outsiders(failed), outsiders(warnings)]).toEqual([failing, doubtful])
})

test.each([
  ['no states', {}, true, [], 'warnings', 'lacks Update Issue .to tag., Read Article'],
  ['states', BOARD, true, ['READ_ARTICLE'], 'failed', 'lacks Update Issue .to tag and move issues.\\.'],
  ['a private state', BOARD, false, ['READ_ARTICLE', 'UPDATE_ISSUE'], 'failed', 'lacks Update Issue Private Fields'],
])('the permissions that are needed with %s', async (_name, board, isPublic, granted, level, text) => {
  const world = await worldWith({ states: board.states })
  world.tracker.field('DEMO', 'State', { isPublic })
  answer(world, { '/permissions/cache': { status: 200, body: [...COMMENTING, ...granted].map(grant) } })
  expect(await doctor(world)).toMatchObject({ failed: [], warnings: [], [level]: like(text) })
})

test('a refused search for similar issues and hidden accounts are warned of', async () => {
  const world = await worldWith({})
  world.tracker.fault = ({ path, query }) => {
    if (query.query?.includes('looks like')) return { status: 400, body: {} }
    if (path.endsWith('/users/ann')) return { status: 200, body: { id: '1-9' } }
  }
  const warnings = like('will not notice duplicates', 'guests or banned. Give it Read User Basic')
  expect(await doctor(world)).toMatchObject({ exitCode: 0, warnings })
})
