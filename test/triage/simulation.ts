// The real reconcile over an in-memory tracker and store, fast enough for thousands of random conversations.

import { reconcile } from '../../src/app/reconcile.ts'
import { parseConfig } from '../../src/config/load.ts'
import { Look } from '../../src/jobs/look.ts'
import { newRecord } from '../../src/store/issues.ts'
import { draftIssue } from '../../src/triage/issue.ts'
import { keyOf } from '../../src/triage/posts.ts'
import { Reply } from '../../src/triage/reply.ts'
import { readMarker } from '../../src/youtrack/comments/marker.ts'
import { DESCRIPTION, MEMBERS, SUMMARY } from '../support/points.ts'

export const BOT = 'triage-bot'
const config = parseConfig({ members: MEMBERS, timing: { settle: '0ms' }, questions: { max: 4 } })

class Crash extends Error {}

export function simulate({ reply, afterWrite }) {
  let clock = Date.now()
  let saved = newRecord('2-1')
  /** Counts down with each step that a crash can fall before or after. */
  let fuse = Number.POSITIVE_INFINITY
  const step = () => {
    if (--fuse < 0) throw new Crash()
  }
  const write = (change) => {
    step()
    const result = change()
    sim.writes++
    afterWrite(sim)
    step()
    return result
  }

  const sim = {
    description: DESCRIPTION,
    comments: [],
    calls: 0,
    writes: 0,
    add(author, text) {
      clock++
      sim.comments.push({ id: `4-${clock}`, author, text, created: clock, updated: clock })
      return sim.comments.at(-1)
    },
    edit: (comment, text) => Object.assign(comment, { text, updated: ++clock }),
    remove: (comment) => sim.comments.splice(sim.comments.indexOf(comment), 1),
    posts: () => sim.comments.flatMap(({ author, text }) => (author === BOT && readMarker(text)) || []),
    keys: () => sim.posts().map(keyOf),
    issue: () => ({
      ...draftIssue({ summary: SUMMARY, description: sim.description, reporter: 'ann' }, BOT),
      id: '2-1',
      key: 'DEMO-1',
      project: { key: 'DEMO', description: '', lead: 'lee', helpdesk: false },
      comments: sim.comments.map((comment) => ({ ...comment, post: readMarker(comment.text) })),
    }),
    loseDatabase() {
      saved = newRecord('2-1')
    },
    /** Returns the result, or nothing if the look crashed. */
    async look(crashAfterSteps = Number.POSITIVE_INFINITY) {
      fuse = crashAfterSteps
      const look = new Look(context, { key: '2-1', cause: 'webhook', askedAt: 0 }, new AbortController().signal, saved)
      try {
        const result = await reconcile(look)
        await look.save()
        return result
      } catch (error) {
        if (!(error instanceof Crash)) throw error
      }
    },
  }

  const find = (id) => sim.comments.find((comment) => comment.id === id)
  const context = {
    config,
    inTurn: (call) => call(),
    readContext: async () => ({ related: [], documents: [], pictures: [], unread: [], leftOut: 0 }),
    model: {
      async ask(prompt) {
        step()
        if (++sim.calls > 100) throw new Error('The model is called without end.')
        return { reply: Reply.parse(reply(sim, prompt.content.at(-1))) }
      },
    },
    store: {
      issues: {
        addAlias: async () => {},
        async save(record) {
          step()
          saved = JSON.parse(JSON.stringify(record))
        },
      },
    },
    youtrack: {
      me: async () => BOT,
      issue: async () => sim.issue(),
      tags: { show: async () => {} },
      createComment: async (_issue, text) => write(() => sim.add(BOT, text)),
      editComment: async (_issue, id, text) => write(() => sim.edit(find(id), text)),
      deleteComment: async (_issue, id) => write(() => sim.remove(find(id))),
    },
  }
  return sim
}
