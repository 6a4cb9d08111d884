import type { BlockContent } from 'mdast'
import type { RunNotice } from '../../triage/index.ts'
import type { Say } from './catalogue.ts'
import { code, list, mention, paragraph, plain, quotation, words } from './markdown.ts'

export function runNotice(post: RunNotice, say: Say): BlockContent[] {
  const run = { agent: words(post.agent), branch: code(post.branch) }
  if (post.about === 'claimed') return [paragraph(say('claimed', run))]
  const opening = paragraph(say(post.about, { ...run, person: post.reporter ? mention(post.reporter) : plain('⚠') }))
  if (post.about === 'stopped') return [opening, quotation(words(post.blocker)), paragraph(say('stoppedNext'))]
  if (post.checks.length === 0) return [opening, paragraph(say('unverified'))]
  return [opening, paragraph(say('checksPassed')), list(post.checks.map(code))]
}
