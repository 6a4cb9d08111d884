import type { BlockContent, PhrasingContent } from 'mdast'
import type { Blocked, Notice, Post, Question, Ready } from '../../triage/index.ts'
import { assumptionOf } from '../../triage/index.ts'
import { type Say, speaker } from './catalogue.ts'
import { bold, code, italic, line, list, mention, paragraph, plain, quotation, toText, words } from './markdown.ts'
import { markerOf } from './marker.ts'
import { runNotice } from './render-run.ts'

/** The comment as people read it. `bot` is the login that commands go to. */
export function renderBody(post: Post, bot: string): string {
  const speak = speaker(post.language)
  const commands = { ready: code(`@${bot} ready`), recheck: code(`@${bot} recheck`) }
  return toText(blocksOf(post, (key, values) => speak(key, { ...commands, ...values })))
}

export const renderComment = (post: Post, bot: string): string => `${renderBody(post, bot)}\n\n${markerOf(post)}`

function blocksOf(post: Post, say: Say): BlockContent[] {
  switch (post.kind) {
    case 'question':
      return question(post, say)
    case 'ready':
      return ready(post, say)
    case 'blocked':
      return blocked(post, say)
    case 'superseded':
      return [paragraph(italic(say(post.was === 'ready' ? 'supersededReady' : 'supersededBlocked')))]
    case 'notice':
      return notice(post, say)
  }
}

function unreadNote(names: string[], say: Say): BlockContent[] {
  const files = names.flatMap((name, at) => [...(at ? plain(', ') : []), ...code(name)])
  return names.length > 0 ? [paragraph(say('unread', { files }))] : []
}

function question(post: Question, say: Say): BlockContent[] {
  const { addressee, number, quote, options, recommended, state } = post
  const option = (text: string, at: number) =>
    line(words(text), at + 1 === recommended ? italic(say('recommended')) : [])
  return [
    paragraph(
      say('question', { person: mention(addressee), number: words(number), question: bold(words(post.question)) }),
    ),
    ...(quote ? [quotation(words(quote))] : []),
    ...(options.length > 0 ? [list(options.map(option), true)] : []),
    paragraph(stateLine(post, say)),
    ...(state === 'open' ? unreadNote(post.unread, say) : []),
  ]
}

function stateLine(post: Question, say: Say): PhrasingContent[] {
  const { state, decision, options } = post
  if (state === 'open') return say(options.length > 1 ? 'replyByNumber' : 'replyInWords')
  if (state === 'queued') return italic(say('queued'))
  if (state === 'decided' && decision) {
    const values = { person: words(decision.by ?? ''), decision: bold(words(decision.text)) }
    const decided = line(plain('✅'), say(decision.by ? 'decided' : 'decidedInIssue', values))
    return decision.byNumber ? decided : [...decided, { type: 'break' }, ...italic(say('correctIt'))]
  }
  if (state === 'replaced') return italic(say('replaced'))
  const assumed = assumptionOf(post)
  return assumed ? say('assumed', { decision: bold(words(assumed)) }) : italic(say('withdrawn'))
}

function ready(post: Ready, say: Say): BlockContent[] {
  const section = (key: string, items: PhrasingContent[][]) =>
    items.length > 0 ? [paragraph(bold(say(key))), list(items)] : []
  const answer = (question: string, text: PhrasingContent[]) => line(words(question), plain('→'), text)
  const decisions = post.decisions.map(({ question, text, by }) =>
    line(answer(question, words(text)), by ? italic([...plain('('), ...words(by), ...plain(')')]) : []),
  )
  const assumptions = post.assumptions.map(({ question, text }) =>
    answer(question, text ? words(text) : say('leftToAgent')),
  )
  return [
    paragraph(
      plain('✅'),
      bold(post.overruledBy ? say('overruled', { person: words(post.overruledBy) }) : say('ready')),
    ),
    paragraph(bold(say('goal')), words(post.goal)),
    ...section('acceptance', post.acceptance.map(words)),
    ...section('decisions', decisions),
    ...section('assumptions', assumptions),
    ...unreadNote(post.unread, say),
  ]
}

function blocked({ reason, lead, detail, unread }: Blocked, say: Say): BlockContent[] {
  return [
    paragraph(say(reason, { person: lead ? mention(lead) : plain('⚠') })),
    ...(detail ? [quotation(words(detail))] : []),
    paragraph(say(`${reason}Next`)),
    ...unreadNote(unread, say),
  ]
}

function notice(post: Notice, say: Say): BlockContent[] {
  if ('branch' in post) return runNotice(post, say)
  if (post.about === 'failed') return [paragraph(say('failed', { person: mention(post.lead) }))]
  if (post.about === 'record')
    return [quotation(words(post.question.question)), paragraph(stateLine(post.question, say))]
  const about = { number: words(post.number), question: bold(words(post.question)) }
  // The question may be far up the thread, and in a mail it is nowhere.
  const options = post.options.length > 0 ? [list(post.options.map(words), true)] : []
  if (post.about !== 'escalation')
    return [paragraph(say(post.about, { ...about, person: mention(post.addressee) })), ...options]
  const people = { person: mention(post.lead), addressee: words(post.addressee) }
  return [paragraph(say('escalation', { ...about, ...people })), ...options, paragraph(say('escalationNext'))]
}
