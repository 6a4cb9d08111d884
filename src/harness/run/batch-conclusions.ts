import { fewestProposed } from '../plan/partial.ts'
import { escapeInline } from '../plan/text.ts'
import type { Trial } from './batch.ts'
import { percent, referenceOf, resultOf, seconds, type TaskResult, totalsOf } from './batch-results.ts'

const list = (names: string[]) => names.map(escapeInline).join(', ')
const slugs = (trials: Trial[]) => list(trials.map(({ slug }) => slug))
const counted = (count: number, noun: string) => `${count} ${noun}${count === 1 ? '' : 's'}`

/** A sentence about some trials, or nothing if there are none. */
const about = (trials: Trial[], sentence: (names: string) => string) => (trials.length ? [sentence(slugs(trials))] : [])

/** What the figures of a run say, a point to each item. */
export const conclusionsOf = (trials: Trial[]): string[] =>
  [onCompletion, onRepairs, onMinimum, onLength, onWording, onTime].flatMap((conclude) => conclude(trials))

function onCompletion(trials: Trial[]): string[] {
  const { verified, count } = totalsOf(trials.map(resultOf))
  const ending = (end: Trial['outcome']['end']) => trials.filter(({ outcome }) => outcome.end === end)
  const unverified = ending('done').filter((trial) => !resultOf(trial).isVerified)
  return [
    `The plans' own checks passed for ${verified} of ${counted(count, 'task')}.`,
    ...about(ending('blocked'), (names) => `These failed, for the reasons in the table: ${names}.`),
    ...about(ending('waiting'), (names) => `These stopped for a decision, so their task may be unclear: ${names}.`),
    ...about(unverified, (names) => `These have no checks, so nothing shows that their work is right: ${names}.`),
  ]
}

function onRepairs(trials: Trial[]): string[] {
  const repaired = trials.filter(({ repairs }) => repairs > 0)
  if (!repaired.length) return ['No step was sent back for repair.']
  return [`Work was sent back for repair in ${list(repaired.map(({ slug, repairs }) => `${slug} (${repairs})`))}.`]
}

function onMinimum(trials: Trial[]): string[] {
  const told = trials.filter(({ partial }) => fewestProposed(partial) > 0)
  const short = told.filter(({ generated, partial }) => generated.length < fewestProposed(partial))
  if (!told.length) return []
  if (!short.length) return ['The model proposed at least two steps wherever it was told to.']
  const cases = short.map(({ slug, generated, outcome }) => {
    const why = outcome.end === 'done' ? 'then it said that the task was done' : 'in a run that did not finish'
    return `${slug} (${counted(generated.length, 'step')}, ${why})`
  })
  return [`The model was told to propose at least two steps, and did not in ${list(cases)}.`]
}

function onLength(trials: Trial[]): string[] {
  const compared = trials.filter(({ partial, outcome }) => partial.reference_plan.length && outcome.end === 'done')
  const surplus = (trial: Trial) => trial.generated.length - referenceOf(trial).length
  const longer = compared.filter((trial) => surplus(trial) > 0)
  const shorter = compared.filter((trial) => surplus(trial) < 0)
  const equal = compared.filter((trial) => surplus(trial) === 0)
  const sentences = [
    ...about(equal, (names) => `The model took as many steps as the reference in ${names}.`),
    ...about(shorter, (names) => `The model took fewer steps than the reference in ${names}.`),
    ...about(longer, (names) => `The model took more steps than the reference in ${names}.`),
  ]
  return sentences.length ? [sentences.join(' ')] : []
}

function onWording(trials: Trial[]): string[] {
  const measured = trials.map(resultOf).filter(({ deviation }) => deviation !== undefined)
  const [furthest] = measured.toSorted((a, b) => (b.deviation ?? 0) - (a.deviation ?? 0))
  if (!furthest || measured.length < 2) return []
  const task = `${escapeInline(furthest.task)} (${percent(furthest.deviation)})`
  const verdict = furthest.isVerified ? 'It passed its checks all the same.' : 'It was not verified, so read its steps.'
  return [`The wording was furthest from the reference in ${task}. ${verdict}`]
}

function onTime(trials: Trial[]): string[] {
  const [slowest] = trials.toSorted((a, b) => b.ms - a.ms)
  if (!slowest || trials.length < 2) return []
  const share = slowest.ms / trials.reduce((sum, { ms }) => sum + ms, 0)
  return [
    `The slowest task was ${escapeInline(slowest.slug)}: ${seconds(slowest.ms)}, or ${percent(share)} of the time.`,
  ]
}

/** What changed since an earlier run. Both lists hold the same tasks. */
export function changesSince(earlier: TaskResult[], now: TaskResult[]): string[] {
  const wasVerified = new Set(earlier.filter(({ isVerified }) => isVerified).map(({ task }) => task))
  const changed = now.filter(({ task, isVerified }) => isVerified !== wasVerified.has(task))
  const gained = changed.filter(({ isVerified }) => isVerified).map(({ task }) => task)
  const lost = changed.filter(({ isVerified }) => !isVerified).map(({ task }) => task)
  return [
    ...(gained.length ? [`Verified now, and not in the earlier run: ${list(gained)}.`] : []),
    ...(lost.length ? [`Verified in the earlier run, and not now: ${list(lost)}.`] : []),
    ...(changed.length ? [] : ['The same tasks are verified as in the earlier run.']),
    'Each task ran once on each side, so a small difference may be chance.',
  ]
}
