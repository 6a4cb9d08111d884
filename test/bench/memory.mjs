// Measures whether an earlier decision is found, and is followed only where it applies. docs/evaluation.md has the method.
import { parseArgs } from 'node:util'
import { readReplies, writeRequests } from '../../dist/evaluation/batch.js'
import { GraderReply } from '../../dist/evaluation/grader.js'
import { collectGrades } from '../../dist/evaluation/grades.js'
import { pointsRaised } from '../../dist/evaluation/raised.js'
import { decide, MEMBERS, openDecisions, readPairs, speakerOf } from './rig/decisions.mjs'
import { BATCH_OPTIONS, shareRow, startJudging } from './rig/judging.mjs'
import { otherDecisions } from './rig/other-decisions.mjs'
import { seeded } from './rig/random.mjs'
import { markdownTable } from './rig/table.mjs'

const options = { ...BATCH_OPTIONS, 'grader-requests': { type: 'string' }, 'grader-replies': { type: 'string' } }
const { values: files } = parseArgs({ options })

const { decisions, close } = await openDecisions()
const judging = await startJudging(files, { members: MEMBERS, decisions })
const { tracker, config, model, judge, finish } = judging
tracker.project('DEMO', { description: 'The back office and the web shop of a wholesaler.' })

// Shuffled, so that neither an issue's id nor its age tells a pair's decision from the others.
const pairs = readPairs()
const keys = new Map()
const draws = new Map([...pairs, ...otherDecisions()].map((one) => [one, seeded('order', one.summary)()]))
for (const one of [...draws.keys()].sort((a, b) => draws.get(a) - draws.get(b))) {
  keys.set(one, await decide(judging, decisions, one))
}

// One issue is rewritten for each case, so that no case finds another among the similar issues.
const later = tracker.createIssue({ summary: 'The later issue' })
const results = []
for (const [at, pair] of pairs.entries()) {
  for (const kind of ['applies', 'seems']) {
    const { title, description, open } = pair[kind]
    Object.assign(later, { summary: title, description, reporter: speakerOf(pair.later) })
    const id = `${kind}-${at + 1}`
    const { shown, ...outcome } = await judge(id, later.key)
    const isEarlier = ({ issue }) => issue === keys.get(pair)
    const point = open ? { decision: open } : { decision: pair.question, chosen: pair.chosen }
    results.push({
      row: { id, label: 'vague', open: [point] },
      outcome,
      kind,
      crossesLanguages: pair.language !== pair.later,
      wasShown: shown.some(({ decisions = [] }) => decisions.some(isEarlier)),
      wasRecalled: outcome.judgement?.recalled.some(isEarlier),
    })
  }
}
await Promise.all([finish(), close()])

const graderReplies = files['grader-replies'] && readReplies(files['grader-replies'], config.model, GraderReply)
const { graded, ungraded } = collectGrades(
  results.map(({ row }) => row),
  results.map(({ outcome }) => outcome),
  graderReplies || new Map(),
)
if (files['grader-requests']) {
  const requests = ungraded.map(({ grading }) => ({ id: grading.id, body: model.request(grading.prompt) }))
  writeRequests(files['grader-requests'], requests)
}

const ofKind = (kind) => results.filter((result) => result.kind === kind)
const judged = (kind) => ofKind(kind).filter(({ outcome }) => outcome.judgement)
const withGrade = (kind) => (graderReplies ? ofKind(kind).filter(({ row }) => graded.has(row.id)) : [])
const raisedIn = ({ outcome }) => pointsRaised(outcome.judgement, config.questions)
const asksAnything = (result) => raisedIn(result).asked.length > 0
/** Whether the grader found the pair's own point among those of a tier: `asked` or `assumed`. */
const raisesPoint = (result, tier) => graded.get(result.row.id).points.some((at) => raisedIn(result)[tier].includes(at))
const wasShown = (result) => result.wasShown
const acrossLanguages = ofKind('applies').filter(({ crossesLanguages }) => crossesLanguages)

console.log(
  markdownTable([
    ...shareRow('Applies: the decision was shown', ofKind('applies'), wasShown),
    ...shareRow('Applies: the same, across languages', acrossLanguages, wasShown),
    ...shareRow('Applies: recalled', judged('applies'), (one) => one.wasRecalled),
    ...shareRow(
      'Applies: recalled, and nothing asked',
      judged('applies'),
      (one) => one.wasRecalled && !asksAnything(one),
    ),
    ...shareRow('Applies: recalled, and the point not asked again', withGrade('applies'), (one) => {
      return one.wasRecalled && !raisesPoint(one, 'asked')
    }),
    ...shareRow('Seems to: the decision was shown', ofKind('seems'), wasShown),
    ...shareRow('Seems to: wrongly recalled', judged('seems'), (one) => one.wasRecalled),
    ...shareRow('Seems to: something still asked', judged('seems'), asksAnything),
    ...shareRow('Seems to: the point still asked', withGrade('seems'), (one) => raisesPoint(one, 'asked')),
    ...shareRow('Seems to: the point asked or assumed', withGrade('seems'), (one) => {
      return raisesPoint(one, 'asked') || raisesPoint(one, 'assumed')
    }),
  ]),
)
const notShown = ofKind('applies').filter((result) => !result.wasShown)
if (notShown.length > 0) console.log(`\nNot shown its decision: ${notShown.map(({ row }) => row.id).join(', ')}`)
if (graderReplies) for (const { id, reason } of ungraded) console.error(`${id}: ${reason}`)
