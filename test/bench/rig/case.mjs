// One issue, with what the scripted model says of it.
import { points as sample } from './support.mjs'
import { until } from './timing.mjs'

/** How the scripted model tells which issue a prompt is about. */
export const TAG = /case(\d+)x/
/** A prompt from the issue that is being judged on. Similar issues and earlier decisions stand before it. */
export const ownText = (text) => text.slice(Math.max(0, text.search(/<issue[\s>]/)))
/** Replies in words. Like the number, each picks its point's second option. */
export const IN_WORDS = new Map([
  [sample.CHANNEL, 'лучше на телефон'],
  [sample.REGULARS, 'всех, кто хоть раз покупал'],
  [sample.ENDING, 'пусть висит дальше'],
  [sample.FEES, 'con recargo, claro'],
  [sample.DELAY, 'give them a week'],
])
const OBSTACLE = 'Nobody on the team has access to the payment system, which this work needs.'

/** The model sees the prompt alone, so what is missing from the prompt is missing from its reply. */
function judgement(points, feasible, text) {
  if (!feasible) return { ...sample.CLEAR, feasible, obstacle: OBSTACLE }
  const [thread, last = ''] = text.split('<last>\n')
  const questions = points.filter(({ question }) => !thread.includes(question))
  const shown = [...text.matchAll(/<question n="(\d+)"[^>]* is="open">(.*)/g)]
  const answers = shown.flatMap(([, number, wording]) => {
    const point = points.find(({ question }) => wording.includes(question))
    const evidence = IN_WORDS.get(point)
    if (!text.includes(evidence)) return []
    return { question: Number(number), status: 'answered', evidence, decision: point.options[1], option: 2 }
  })
  // The prompt tells the model not to write again what it is shown and leaves unchanged.
  const keepsAll = questions.length > 0 && questions.every(({ question }) => last.includes(question))
  if (keepsAll) return { ...sample.CLEAR, answers, goal: null, acceptance: [], keepPending: true }
  return { ...sample.CLEAR, answers, questions }
}

export function createCase(tracker, number, { points = [], feasible = true, images = [], ...fields } = {}) {
  const summary = `${fields.summary ?? sample.SUMMARY} case${number}x`
  const state = tracker.createIssue({ description: sample.DESCRIPTION, ...fields, summary })
  for (const [at, bytes] of images.entries()) tracker.attach(state, `screen${at}.png`, 'image/png', bytes)
  const botComments = () => state.comments.filter(({ author }) => author === tracker.bot)
  return {
    state,
    key: state.key,
    points,
    feasible,
    calls: [],
    botComments,
    /** Waits for the bot's comment number `count`, counted from 1. */
    posted: (count = 1) => until(`comment ${count} on ${state.key}`, () => botComments()[count - 1], { everyMs: 5 }),
    answer: (point, inWords, number = '2') =>
      tracker.comment(state, point.addressee, inWords ? IN_WORDS.get(point) : number),
    reply({ text, body }) {
      const whole = judgement(points, feasible, ownText(text))
      // Each of the baseline's two calls writes only what it asks for.
      if (body.metadata?.check === 'feasibility') return { feasible, obstacle: whole.obstacle }
      return body.metadata?.check === 'ambiguity' ? { questions: whole.questions.slice(0, 1) } : whole
    },
  }
}
