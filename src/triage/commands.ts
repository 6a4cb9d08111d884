import type { Comment } from './issue.ts'
import { asTyped, mentionOf } from './text.ts'

export interface Command {
  name: 'stop' | 'resume' | 'recheck' | 'ready'
  comment: Comment
  /** The comment says nothing else. */
  alone: boolean
}

/** Reads `@bot stop` and the like. "@bot stop asking Olga" and "@bot ready?" are remarks, not commands. */
export function readCommand(comment: Comment, bot: string): Command | undefined {
  const typed = asTyped(comment.text.replace(/^\s*>.*$/gm, ''))
  const pattern = `^${mentionOf(bot)}[\\s,:]*(?:please\\s+)?_*(stop|resume|recheck|ready)_*(?:,?\\s*please)?(?:[ \\t]*[.,!:;\\n]+([^]*))?$`
  const [, word, rest = ''] = new RegExp(pattern, 'iu').exec(typed) ?? []
  if (!word) return undefined
  const command = { name: word.toLowerCase() as Command['name'], comment, alone: !rest.trim() }
  // "Ready, once Olga agrees" must not start the work.
  return command.name === 'ready' && !command.alone ? undefined : command
}
