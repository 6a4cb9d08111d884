import type { BlockContent } from 'mdast'
import type { Notice } from '../../triage/index.ts'
import type { Say } from './catalogue.ts'
import { bold, italic, list, mention, paragraph, quotation, words } from './markdown.ts'
import { stateLine } from './render-question.ts'
import { runNotice } from './render-run.ts'

export function noticeBlocks(post: Notice, say: Say): BlockContent[] {
  if ('branch' in post) return runNotice(post, say)
  switch (post.about) {
    case 'failed':
      return [paragraph(say('failed', { person: mention(post.lead) }))]
    case 'removed':
      return [paragraph(italic(say('removed')))]
    case 'record':
      if (post.question.removed) return [paragraph(italic(say('removed')))]
      return [quotation(words(post.question.question)), paragraph(stateLine(post.question, say))]
    case 'refused':
      return [paragraph(say(post.why, { person: mention(post.addressee) }))]
    case 'response':
      if (post.text === null) return [paragraph(say('codeIsForTeam', { person: mention(post.addressee) }))]
      return [paragraph(mention(post.addressee), words(post.text))]
    case 'overturned': {
      const who = post.by === null ? say('anEdit') : words(post.by)
      const phrase = post.how === 'replaced' ? 'decisionReplaced' : 'decisionDisputed'
      return [paragraph(say(phrase, { person: mention(post.addressee), number: words(post.number), who }))]
    }
    default:
      return repeatedQuestion(post, say)
  }
}

/** The question may be far up the thread, and in a mail it is nowhere. */
function repeatedQuestion(post: Extract<Notice, { options: string[] }>, say: Say): BlockContent[] {
  const about = { number: words(post.number), question: bold(words(post.question)) }
  const options = post.options.length > 0 ? [list(post.options.map(words), true)] : []
  if (post.about === 'escalation') {
    const people = { person: mention(post.lead), addressee: words(post.addressee) }
    return [paragraph(say('escalation', { ...about, ...people })), ...options, paragraph(say('escalationNext'))]
  }
  const person = mention(post.addressee)
  if (post.about === 'reopened' && post.disputedBy !== null) {
    return [paragraph(say('disputed', { ...about, person, who: words(post.disputedBy) })), ...options]
  }
  return [paragraph(say(post.about, { ...about, person })), ...options]
}
