import type { BlockContent } from 'mdast'
import type { Post } from '../../triage/index.ts'
import { type Say, speaker } from './catalogue.ts'
import { code, italic, paragraph, toText } from './markdown.ts'
import { markerOf } from './marker.ts'
import { noticeBlocks } from './render-notice.ts'
import { questionBlocks } from './render-question.ts'
import { blockedBlocks, readyBlocks } from './render-verdict.ts'

/** The comment as people read it. `bot` is the login that commands go to. */
export function renderBody(post: Post, bot: string): string {
  const speak = speaker(post.language)
  const commands = { ready: code(`@${bot} ready`), recheck: code(`@${bot} recheck`), resume: code(`@${bot} resume`) }
  return toText(blocksOf(post, (key, values) => speak(key, { ...commands, ...values })))
}

export const renderComment = (post: Post, bot: string): string => `${renderBody(post, bot)}\n\n${markerOf(post)}`

function blocksOf(post: Post, say: Say): BlockContent[] {
  switch (post.kind) {
    case 'question':
      return questionBlocks(post, say)
    case 'ready':
      return readyBlocks(post, say)
    case 'blocked':
      return blockedBlocks(post, say)
    case 'superseded':
      return [paragraph(italic(say(post.was === 'ready' ? 'supersededReady' : 'supersededBlocked')))]
    case 'notice':
      return noticeBlocks(post, say)
  }
}
