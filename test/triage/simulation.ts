// The real job over an in-memory tracker, store and clock, fast enough for thousands of conversations.
import { parseConfig } from '../../src/config/load.ts'
import { createWorker } from '../../src/jobs/worker.ts'
import { Reply } from '../../src/judge/reply.ts'
import { Fault } from '../../src/lib/errors.ts'
import { draftIssue, keyOf, SavedState } from '../../src/triage/index.ts'
import { readMarker, withoutMarkers } from '../../src/youtrack/comments/marker.ts'
import { renderBody } from '../../src/youtrack/comments/render.ts'
import { CLEAR, DESCRIPTION, MEMBERS, SUMMARY } from '../support/points.ts'

export const BOT = 'triage-bot'
/** A Monday. */
const START = new Date(2027, 0, 4, 9).getTime()
/** Longer than the time within which a repeated number is one answer. */
const STEP_MS = 10_000

class Crash extends Fault {}

const nothing = async () => {}

/** `config` is merged into a sound one. `afterWrite` runs after each write to the tracker. */
export function simulate({ config: changes = {}, afterWrite = nothing, reporter = 'ann' } = {}) {
  const config = parseConfig({ members: MEMBERS, ...changes, timing: { settle: '0ms', ...changes.timing } })
  let serial = 0
  let saved = null
  /** Counts down with each step that a crash can fall before or after. */
  let stepsLeft = Number.POSITIVE_INFINITY
  function step() {
    if (--stepsLeft < 0) throw new Crash('database', 'The process is killed.')
  }
  function write(change) {
    step()
    const result = change()
    sim.writes++
    afterWrite(sim)
    step()
    return result
  }

  const sim = {
    config,
    now: START,
    bot: BOT,
    description: DESCRIPTION,
    comments: [],
    links: [],
    accounts: [],
    /** Fields that replace those of the issue, and what the model is shown beside it. */
    fields: {},
    material: { items: [], unread: [], leftOut: 0, code: null },
    /** The model's reply to a prompt. */
    reply: (_prompt) => CLEAR,
    prompts: [],
    writes: 0,
    states: [],
    tag: 'none',
    /** When the job is due that the last one scheduled. */
    nextJobAt: Number.POSITIVE_INFINITY,

    pass: (ms) => (sim.now += ms),
    say(author, text, { afterMs = STEP_MS, ...fields } = {}) {
      const created = sim.pass(afterMs)
      sim.comments.push({ id: `4-${++serial}`, author, text, created, updated: created, reactions: [], ...fields })
      return sim.comments.at(-1)
    },
    edit: (comment, text) => Object.assign(comment, { text, updated: sim.pass(STEP_MS) }),
    remove: (comment) => sim.comments.splice(sim.comments.indexOf(comment), 1),
    react: (comment, author, name) => comment.reactions.push({ id: `12-${++serial}`, author, name }),
    link: (kind, key, fields) =>
      sim.links.push({ kind, key, id: key, phrase: kind, resolved: false, isReadable: true, ...fields }),
    account: (login, fields) =>
      sim.accounts.push({ id: `1-${login}`, login, fullName: null, guest: false, banned: false, ...fields }),

    /** Our comments, each with what its marker says and its visible `words`. `kind` may also name a notice. */
    posted: (kind) =>
      sim.comments.flatMap((comment) => {
        const post = comment.author === sim.bot && readMarker(comment.text)
        const isWanted = post && (!kind || post.kind === kind || post.about === kind)
        return isWanted ? { ...post, comment, words: withoutMarkers(comment.text).trim() } : []
      }),
    keys: () => sim.posted().map(keyOf),
    record: () => saved,

    issue() {
      const comments = sim.comments.map((comment) => {
        const [post, text] = [readMarker(comment.text), withoutMarkers(comment.text)]
        return { ...comment, text, post, hasOtherText: () => text.trim() !== renderBody(post, sim.bot) }
      })
      return {
        ...draftIssue({ summary: SUMMARY, description: sim.description, reporter }, sim.bot),
        ...{ id: '2-1', key: 'DEMO-1', created: START, readAt: sim.now, links: sim.links, accounts: sim.accounts },
        project: { key: 'DEMO', description: '', lead: 'lee', helpdesk: false },
        comments: comments.flatMap((comment) =>
          comment.restricted ? (comment.post ? { ...comment, text: '' } : []) : comment,
        ),
        restrictedComments: comments.filter(({ restricted }) => restricted),
        ...sim.fields,
      }
    },

    loseDatabase() {
      saved = null
    },

    /** Runs a job, and returns the status; or nothing, if it crashed. */
    async run(crashAfterSteps = Number.POSITIVE_INFINITY) {
      stepsLeft = crashAfterSteps
      sim.nextJobAt = Number.POSITIVE_INFINITY
      try {
        await work({ key: '2-1', cause: 'webhook', askedAt: 0 }, new AbortController().signal)
        return saved.status
      } catch (error) {
        if (!(error instanceof Crash)) throw error
      }
    },
  }

  const find = (id) => sim.comments.find((comment) => comment.id === id)
  const work = createWorker({
    config,
    clock: { now: () => sim.now, sleep: async (ms) => sim.pass(ms) },
    limitModelCalls: (call) => call(),
    readContext: async () => sim.material,
    budget: { meterFor: () => undefined },
    alerts: { raise: nothing, clear: nothing },
    metrics: { countRun: nothing },
    bulk: { wakeForFreeTurns: nothing },
    log: {
      ...{ debug: nothing, info: nothing, warn: nothing },
      error({ stack }) {
        if (stack) throw new Error(stack)
      },
    },
    model: {
      fits: async () => true,
      async ask({ content }) {
        step()
        if (sim.prompts.push(content.at(-1)) > 200) throw new Error('The model is called without end.')
        return { reply: Reply.parse({ ...CLEAR, ...sim.reply(content.at(-1)) }) }
      },
    },
    store: {
      queue: { schedule: async (_job, dueAt) => (sim.nextJobAt = dueAt) },
      runs: { add: nothing },
      decisions: { replace: nothing },
      subjects: { replace: nothing },
      references: { replace: nothing, referringTo: async () => [] },
      issues: {
        addAlias: nothing,
        withAlert: async () => [],
        get: async () => (saved ? { ...saved, memory: SavedState.parse(saved.memory) } : undefined),
        async save(record) {
          step()
          saved = record
        },
      },
    },
    youtrack: {
      redact: (text) => text,
      me: async () => sim.bot,
      accounts: async () => [],
      issue: async () => sim.issue(),
      moveState: async (_issue, state) => sim.states.push(state),
      tags: { show: async (_issue, tag) => (sim.tag = tag) },
      createComment: async (_issue, text) => write(() => sim.say(sim.bot, text, { afterMs: 1 })),
      editComment: async (_issue, id, text) => write(() => Object.assign(find(id), { text, updated: sim.pass(1) })),
      deleteComment: async (_issue, id) => write(() => sim.remove(find(id))),
    },
  })
  return sim
}

/** An issue on which the points have been raised, and the first have been asked. From then on the model finds it clear. */
export async function asked(points, options) {
  const sim = simulate(options)
  sim.reply = () => ({ questions: points })
  await sim.run()
  sim.reply = () => ({})
  return sim
}

/** Writes a comment that the model reads as `reading`, runs a job, and returns the status. */
export function remark(sim, author, text, reading = {}) {
  sim.reply = () => reading
  sim.say(author, text)
  return sim.run()
}

export const answer = (evidence, decision, fields) => ({
  answers: [{ question: 1, status: 'answered', evidence, decision, ...fields }],
})
