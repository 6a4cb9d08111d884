// Who may answer, overturn and command.
import { expect, test } from 'vitest'
import { CHANNEL, DELAY, DESCRIPTION } from '../support/points.ts'
import { answer, asked, BOT, remark, simulate } from './simulation.ts'

const [MAIL, PHONE] = CHANNEL.options
const FOR_RITA = { ...CHANNEL, addressee: 'rita' }
const decisionOf = (sim) => sim.posted('question')[0].decision?.text

test.each([
  ['a member who was not asked', CHANNEL, 'pedro', 'ready'],
  ['the outsider who was asked', FOR_RITA, 'rita', 'ready'],
  ['an outside reporter who was not asked', CHANNEL, 'rita', 'waiting'],
  ['a passer-by', CHANNEL, 'sam', 'waiting'],
])('an answer from %s', async (_who, point, author, status) => {
  const sim = await asked([point], { reporter: 'rita' })
  expect(await remark(sim, author, 'By phone', answer('By phone', PHONE))).toBe(status)
})

test.each([
  // Who decided, who objects, and then: the status, the decision, and whom a new comment tells.
  ['olga', 'olga', 'ready', PHONE, undefined],
  ['olga', 'lee', 'ready', PHONE, 'olga'],
  ['olga', 'sam', 'waiting', undefined, 'olga'],
  ['olga', 'rita', 'waiting', undefined, 'olga'],
  ['rita', 'rita', 'ready', PHONE, undefined],
  ['rita', 'lee', 'ready', PHONE, 'rita'],
])("%s's decision, contradicted by %s", async (decider, objector, status, decision, told) => {
  const sim = await asked([{ ...CHANNEL, addressee: decider }], { reporter: 'rita' })
  await remark(sim, decider, '1')
  expect(await remark(sim, objector, 'No, by phone', answer('by phone', PHONE))).toBe(status)
  await sim.run()
  expect(decisionOf(sim)).toBe(decision)
  const notices = sim.posted('notice').map(({ words }) => words)
  expect(notices).toEqual(told ? [expect.stringMatching(new RegExp(`^@${told},.*${objector}`))] : [])
})

test("an outsider cannot get round the team's decision by disputing it, and an overrule assumes that decision", async () => {
  const sim = await asked([FOR_RITA], { reporter: 'rita' })
  await remark(sim, 'lee', 'By phone', answer('By phone', PHONE, { option: 2 }))
  await remark(sim, 'rita', 'No, by mail', answer('by mail', MAIL))
  expect(await remark(sim, 'rita', 'I said by mail', answer('I said by mail', MAIL))).toBe('waiting')
  expect(await remark(sim, 'rita', `@${BOT} ready`)).toBe('waiting')
  await remark(sim, 'ann', `@${BOT} ready`)
  expect(sim.posted('ready')[0].assumptions).toMatchObject([{ text: PHONE }])
})

test('a pick that is contradicted before it was recorded is not taken for settled', async () => {
  const sim = await asked([CHANNEL])
  sim.say('olga', '1')
  expect(await remark(sim, 'pedro', 'Mail is too slow', answer('too slow', null, { status: 'open' }))).toBe('waiting')
  expect([sim.posted('ready'), sim.posted('reopened')[0].disputedBy]).toEqual([[], 'pedro'])
})

test.each([
  ['ann', 'ready', PHONE],
  ['rita', 'waiting', undefined],
])("an edit of %s's description against a member's decision is never silent", async (reporter, status, decision) => {
  const sim = await asked([CHANNEL], { reporter })
  await remark(sim, 'olga', '1')
  sim.description = `${DESCRIPTION} Use the phone.`
  sim.reply = () => answer('Use the phone', PHONE)
  expect([await sim.run(), decisionOf(sim)]).toEqual([status, decision])
  expect(sim.posted('overturned')).toMatchObject([{ addressee: 'olga', by: null }])
})

test.each([
  // The commands in order, and then the status and the reasons that are given for refusals.
  [['rita stop', 'rita resume'], 'waiting', []],
  [['rita ready'], 'ready', []],
  [['lee stop', 'rita resume'], 'paused', ['notYourStop']],
  [['lee stop', 'rita stop', 'rita ready'], 'paused', ['notYourStop']],
  [['lee stop', 'rita recheck', 'ann resume'], 'waiting', ['notYourStop']],
  [['sam stop'], 'waiting', ['notOnTeam']],
  [['guest stop'], 'waiting', []],
  [['lee ready, once Olga agrees'], 'waiting', ['notAlone']],
  [['lee stop restricted'], 'paused', []],
  [['sam stop restricted'], 'waiting', []],
  [['lee ready restricted'], 'waiting', []],
])('the commands %j', async (commands, status, refusals) => {
  const sim = await asked([CHANNEL], { reporter: 'rita' })
  sim.account('guest', { guest: true })
  for (const command of commands) {
    const [, author, words, restricted] = /^(\w+) (.*?)( restricted)?$/.exec(command)
    sim.say(author, `@${BOT} ${words}`, { restricted: Boolean(restricted) })
    await sim.run()
  }
  expect([await sim.run(), sim.posted('refused').map(({ why }) => why)]).toEqual([status, refusals])
})

test.each(['before', 'after'])(
  'an outside reporter who writes ready %s "not feasible" does not overrule it',
  async (when) => {
    const sim = simulate({ reporter: 'rita' })
    sim.reply = () => ({ feasible: false, obstacle: 'It needs the bank.' })
    if (when === 'after') await sim.run()
    sim.say('rita', `@${BOT} ready`)
    expect(await sim.run()).toBe('blocked')
    sim.loseDatabase()
    expect([await sim.run(), sim.posted('refused').length]).toEqual(['blocked', 1])
  },
)

test('a question for someone who is banned later goes to the lead', async () => {
  const sim = await asked([DELAY])
  sim.account('ann', { banned: true })
  await sim.run()
  expect(sim.posted('question')).toMatchObject([
    { state: 'replaced' },
    { state: 'open', addressee: 'lee', question: DELAY.question },
  ])
})

test('with nobody to ask, the issue is blocked and lists what is unclear', async () => {
  const sim = simulate({ config: { members: {}, ignoreAuthors: ['ann', 'lee'] } })
  sim.reply = () => ({ questions: [CHANNEL, DELAY] })
  expect(await sim.run()).toBe('blocked')
  expect(sim.posted()).toMatchObject([{ reason: 'nobodyToAsk', detail: CHANNEL.question, items: [DELAY.question] }])
})

test('an addressee who is renamed still answers by number', async () => {
  const sim = simulate({ reporter: 'rita' })
  sim.account('rita')
  sim.reply = () => ({ questions: [FOR_RITA] })
  await sim.run()
  sim.accounts[0].login = 'rita.k'
  expect([await remark(sim, 'rita.k', '1'), decisionOf(sim)]).toEqual(['ready', MAIL])
})

test('a stop still holds after the bot is renamed', async () => {
  const sim = await asked([CHANNEL])
  await remark(sim, 'lee', `@${BOT} stop`)
  for (const { comment } of sim.posted()) comment.author = 'helper'
  sim.bot = 'helper'
  expect(await sim.run()).toBe('paused')
})
