import type { BlockContent, PhrasingContent } from 'mdast'
import type { RunNotice, ShortList, StopReason, WorkReport } from '../../triage/index.ts'
import type { Say } from './catalogue.ts'
import { bold, code, italic, line, list, mention, paragraph, plain, quotation, words } from './markdown.ts'

type About<Name> = Extract<RunNotice, { about: Name }>

const SHORT_COMMIT = 10
const INTERRUPTIONS = { stop: 'runStop', resolved: 'runResolved', withdrawn: 'runWithdrawn' }
const CAUSES: Record<StopReason['cause'], string> = {
  agent: 'blockerAgent',
  empty: 'blockerEmpty',
  scope: 'blockerScope',
  secret: 'blockerSecret',
  submodule: 'blockerSubmodule',
  checks: 'blockerChecks',
  unmet: 'blockerUnmet',
  setup: 'blockerSetup',
  deliver: 'blockerDeliver',
  conflict: 'blockerConflict',
  question: 'blockerQuestion',
  error: 'blockerError',
}

/** The other causes quote a program, whose output is unreadable without its lines. */
const IN_PROSE: StopReason['cause'][] = ['empty', 'unmet', 'question']

const printed = (value: string): BlockContent => ({ type: 'code', value })

export function runNotice(post: RunNotice, say: Say): BlockContent[] {
  const run = { agent: words(post.agent), branch: code(post.branch) }
  if (post.about === 'claimed') return [paragraph(say('claimed', run))]
  if (post.about === 'interrupted') return [paragraph(say(INTERRUPTIONS[post.by], run))]
  const reporter = post.reporter ? mention(post.reporter) : plain('⚠')
  const person = post.askedBy ? [...reporter, ...plain(', '), ...mention(post.askedBy)] : reporter
  const opening = (key: string) => paragraph(say(key, { ...run, person }))
  if (post.about === 'stopped') return [opening('stopped'), ...blocker(post, say), paragraph(say('stoppedNext'))]

  const url = post.delivery?.url
  return [
    opening(post.delivery ? 'runDelivered' : 'finished'),
    // The one live link in a comment: it comes from the operator's own `deliver` command.
    ...(url ? [paragraph([{ type: 'link', url, children: plain(url) }])] : []),
    ...describeWork(post, say),
    ...(post.report ? [paragraph(say('runNext'))] : []),
  ]
}

function blocker({ blocker, reason, failedBefore = [] }: About<'stopped'>, say: Say): BlockContent[] {
  if (!reason) return [quotation(words(blocker))]
  return [
    paragraph(bold(say(CAUSES[reason.cause]))),
    ...shortList(reason.names, code, say),
    ...reason.quotes.map((quote) => (IN_PROSE.includes(reason.cause) ? quotation(words(quote)) : printed(quote))),
    ...section('runFailedBefore', { items: failedBefore, more: 0 }, code, say),
  ]
}

/** The middle of the closing comment, which is also the text of a pull request. */
export function describeWork(
  { report, checks, failedBefore = [] }: Pick<About<'finished'>, 'report' | 'checks' | 'failedBefore'>,
  say: Say,
): BlockContent[] {
  const verification = [
    ...(checks.length ? [paragraph(say('checksPassed')), list(checks.map(code))] : [paragraph(say('unverified'))]),
    ...section('runFailedBefore', { items: failedBefore, more: 0 }, code, say),
  ]
  if (!report) return verification
  const { base, commit, summary, requirements } = report
  const compared = {
    commit: code(commit.slice(0, SHORT_COMMIT)),
    base: code(`${base.name} (${base.commit.slice(0, SHORT_COMMIT)})`),
  }
  return [
    ...(summary.trim() ? [paragraph(words(summary))] : []),
    ...(report.isUnchanged ? [paragraph(bold(say('runUnchanged')))] : []),
    paragraph(bold(say('acceptance'))),
    list(requirements.map((each) => requirement(each, say))),
    ...section('runLostLines', report.testsWithLostLines, code, say),
    ...section('runUnreviewed', report.unreviewed, code, say),
    ...section('runAgentSays', report.agentSays, words, say),
    ...verification,
    paragraph(say('runFiles', compared)),
    ...shortList(report.files, code, say),
  ]
}

function requirement({ text, doubt }: WorkReport['requirements'][number], say: Say): PhrasingContent[] {
  if (!doubt) return line(plain('✅'), say('runMet'), words(text))
  return line(plain('❓'), bold(say('runNotConfirmed')), words(text), doubt.why ? italic(words(doubt.why)) : [])
}

type Format = (text: string) => PhrasingContent[]

function shortList({ items, more }: ShortList, format: Format, say: Say): BlockContent[] {
  const rest = more > 0 ? [say('andMore', { count: words(more) })] : []
  return items.length ? [list([...items.map(format), ...rest])] : []
}

const section = (key: string, listed: ShortList, format: Format, say: Say): BlockContent[] =>
  listed.items.length ? [paragraph(say(key)), ...shortList(listed, format, say)] : []
