import { escapeRegExp } from '../lib/text.ts'
import type { Comment } from './issue.ts'
import type { Settings } from './team.ts'
import { asTyped, mentionOf, unquoted } from './text.ts'

export interface Command {
  name: 'stop' | 'resume' | 'recheck' | 'ready'
  comment: Comment
  /** The comment says nothing else. */
  alone: boolean
}

/** Reads `@bot stop` and the like. "@bot stop asking Olga" and "@bot ready?" are remarks, not commands. */
export function readCommand(comment: Comment, { bot, stopWords }: Settings): Command | undefined {
  const typed = asTyped(unquoted(comment.text))
  const pattern = `^${mentionOf(bot)}[\\s,:]*(?:please\\s+)?_*(resume|recheck|ready|${stopWords.map(escapeRegExp).join('|')})_*(?:,?\\s*please)?(?:[ \\t]*[.,!:;。！\\n]+([^]*))?$`
  const [, word, rest = ''] = new RegExp(pattern, 'iu').exec(typed) ?? []
  if (!word) return undefined
  const name = (['resume', 'recheck', 'ready'] as const).find((each) => each === word.toLowerCase()) ?? 'stop'
  const command: Command = { name, comment, alone: !rest.trim() }
  // "Ready, once Olga agrees" must not start the work.
  return command.name === 'ready' && !command.alone ? undefined : command
}
