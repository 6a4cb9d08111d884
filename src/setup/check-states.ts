import type { ProjectConfig } from '../config/schema.ts'
import { findNamed, findTransition, listTransitions } from '../youtrack/state-field.ts'
import { checkValue, noSuchField } from './check-when.ts'
import { type Finding, fail, ok, unchecked, warn } from './finding.ts'
import type { ProjectField } from './project-fields.ts'
import { fieldNamed, type ProjectSurvey, type Sample } from './survey.ts'

const HAND_OVERS = ['ready', 'working', 'review'] as const

export function checkStates({ states, when }: ProjectConfig, fieldName: string, project: ProjectSurvey): Finding[] {
  const moves = HAND_OVERS.flatMap((step) => (states[step] ? { step, to: states[step] } : []))
  if (moves.length === 0) return []
  const field = findNamed(project.fields, fieldName)
  if (!field) return [noSuchField('youtrack.stateField', fieldName, project.fields)]

  const wrongNames = moves.flatMap(({ step, to }) => {
    const endsTheIssue = step !== 'review' && findNamed(field.values ?? [], to)?.isResolved
    if (!endsTheIssue) return checkValue(`states.${step}`, to, field)
    return fail(`states.${step} names "${to}", which resolves the issue, so no agent would work on it. Name another.`)
  })
  if (wrongNames.length > 0) return wrongNames

  const triagedStates = Object.entries(when).find(([name]) => findNamed([field], name))?.[1]
  const transitions = moves.flatMap(({ to }, at) => {
    const previous = moves[at - 1]
    return checkTransitions(field, previous ? [previous.to] : triagedStates, to, project.issues)
  })
  return [ok(`${field.name} has the values that \`states\` names.`), ...transitions]
}

/**
 * YouTrack shows a state machine only through the transitions that each issue is offered, so this takes issues that are
 * in the states `from`. Without `from`, any unresolved state counts.
 */
function checkTransitions(field: ProjectField, from: string[] | undefined, to: string, issues: Sample[]): Finding[] {
  const values = field.values ?? []
  const inMachine = issues.flatMap((issue) => {
    const { valueName, transitions } = fieldNamed(issue, field.name) ?? {}
    return valueName && transitions ? { key: issue.key, state: findNamed(values, valueName), transitions } : []
  })
  const target = findNamed(values, to)
  if (inMachine.length === 0 || !target) return []

  const sources = from?.map((name) => findNamed(values, name)) ?? values.filter(({ isResolved }) => !isResolved)
  const starts = sources.filter((state) => state !== target)
  if (starts.length === 0) return []
  const tried = inMachine.filter(({ state }) => starts.includes(state))
  if (tried.length === 0) {
    return [unchecked(`whether its state machine leads to "${to}", since no recent issue is in the state before it.`)]
  }
  const stuck = tried.filter(({ transitions }) => !findTransition(transitions, target))
  // With no `when`, an issue in a late state is not expected to go back, so one way to the target is enough.
  const [example] = from || stuck.length === tried.length ? stuck : []
  if (!example) return [ok(`its state machine leads to "${to}".`)]
  const { key, state, transitions } = example
  const offered = `${key} is offered: ${listTransitions(transitions)}`
  return [warn(`its state machine does not lead from "${state?.name}" to "${to}" (${offered}). Add that transition.`)]
}
