import type { BlockContent, PhrasingContent } from 'mdast'
import { assumptionOf, type Question } from '../../triage/index.ts'
import type { Say } from './catalogue.ts'
import { bullets, unreadNote } from './lists.ts'
import { bold, italic, line, list, mention, paragraph, plain, quotation, words } from './markdown.ts'

export function questionBlocks(post: Question, say: Say): BlockContent[] {
  const { addressee, number, quote, today, details, options, recommended, state } = post
  if (post.removed) return [paragraph(italic(say('removed')))]
  const option = (text: string, at: number) =>
    line(words(text), at + 1 === recommended ? italic(say('recommended')) : [])
  return [
    paragraph(
      say('question', { person: mention(addressee), number: words(number), question: bold(words(post.question)) }),
    ),
    ...(quote ? [quotation(words(quote))] : []),
    ...(today ? [paragraph(words(today))] : []),
    ...bullets(details.map(words), say),
    ...(options.length > 0 ? [list(options.map(option), true)] : []),
    ...(state === 'open' ? unreadNote(post, say) : []),
    paragraph(stateLine(post, say)),
  ]
}

/** How to answer the question, or what became of it. */
export function stateLine(post: Question, say: Say): PhrasingContent[] {
  const { state, decision, options, recommended } = post
  if (state === 'open' && options.length < 2) return say('replyInWords')
  if (state === 'open') return say(recommended ? 'replyOrApprove' : 'replyByNumber')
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
