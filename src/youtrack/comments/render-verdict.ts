import type { BlockContent, PhrasingContent } from 'mdast'
import { type Blocked, type Ready, translationKey } from '../../triage/index.ts'
import type { Say } from './catalogue.ts'
import { bullets, unreadNote, withCommas } from './lists.ts'
import { bold, code, issueLink, italic, line, mention, paragraph, plain, quotation, words } from './markdown.ts'

const inBrackets = (content: PhrasingContent[]) => italic([...plain('('), ...content, ...plain(')')])

export function readyBlocks(post: Ready, say: Say): BlockContent[] {
  const section = (key: string, items: PhrasingContent[][]) =>
    items.length > 0 ? [paragraph(bold(say(key))), ...bullets(items, say)] : []

  function outcome(recorded: { question: string; text: string | null }): PhrasingContent[] {
    const { question, text } = post.translations.find(({ of }) => of === translationKey(recorded)) ?? recorded
    return line(words(question), plain('→'), text ? words(text) : say('leftToAgent'))
  }
  const decisions = post.decisions.map((each) => line(outcome(each), each.by ? inBrackets(words(each.by)) : []))
  const recalled = post.recalled.map((each) =>
    line(outcome(each), inBrackets(withCommas([issueLink(each.issue), ...(each.by ? [words(each.by)] : [])], say))),
  )
  const heading = post.overruledBy ? say('overruled', { person: words(post.overruledBy) }) : say('ready')
  const canBeOverturned = post.assumed.length > 0 || recalled.length > 0
  return [
    paragraph(plain('✅'), bold(heading)),
    paragraph(bold(say('goal')), words(post.goal)),
    ...section('acceptance', post.acceptance.map(words)),
    ...section('decisions', decisions),
    ...section('recalled', recalled),
    ...section('assumptions', post.assumptions.map(outcome)),
    ...(post.files.length > 0 ? [paragraph(bold(say('files')), withCommas(post.files.map(code), say))] : []),
    ...(canBeOverturned ? [paragraph(italic(say('overturnIt')))] : []),
    ...unreadNote(post, say),
  ]
}

export function blockedBlocks(post: Blocked, say: Say): BlockContent[] {
  const { reason, lead, detail, items } = post
  const phrase = reason === 'too-large' ? 'tooLarge' : reason
  const values = {
    person: lead ? mention(lead) : plain('⚠'),
    issues: withCommas(post.issues.map(issueLink), say, post.moreIssues),
  }
  const listsQuestions = (reason === 'limit' || reason === 'nobodyToAsk') && detail !== null && items.length > 0
  const why = listsQuestions
    ? bullets([detail, ...items].map(words), say)
    : [...(detail ? [quotation(words(detail))] : []), ...bullets(items.map(reason === 'done' ? code : words), say)]
  // Only a link makes a duplicate with no word from the model, and then only removing the link ends it.
  const next = reason === 'duplicate' && detail === null ? 'duplicateLinkNext' : `${phrase}Next`
  return [paragraph(say(phrase, values)), ...why, paragraph(say(next)), ...unreadNote(post, say)]
}
