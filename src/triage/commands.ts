import { escapeRegExp } from '../lib/text.ts'
import type { Comment } from './issue.ts'
import { ownWords, withoutSignature } from './own-words.ts'
import type { Notice } from './posts.ts'
import type { Settings, Team } from './team.ts'
import { asTyped, mentionOf, sameLogin } from './text.ts'

export interface Command {
  name: 'stop' | 'resume' | 'recheck' | 'ready'
  comment: Comment
  /** The comment says nothing else. */
  alone: boolean
}

/** A command that is not obeyed. */
export interface Refusal {
  command: Command
  why: Extract<Notice, { about: 'refused' }>['why']
}

interface Names {
  /** The login and the full name of the comment's author, with which a signature may start. */
  author?: (string | null | undefined)[]
  earlierBotLogins?: string[]
}

/** Reads `@bot stop` and the like. "@bot stop asking Olga" and "@bot ready?" are remarks, not commands. */
export function readCommand(comment: Comment, { bot, stopWords }: Settings, names: Names = {}): Command | undefined {
  if (!comment.text.includes('@')) return undefined
  const typed = asTyped(withoutSignature(ownWords(comment.text), names.author))
  const name = `_*(resume|recheck|ready|${stopWords.map(escapeRegExp).join('|')})_*`
  const rest = '(?: for now| now)?(?:[ \\t]*[.,!:;。！\\n–—-]+([^]*))?'
  // A mail opens with a greeting.
  const greeting =
    '(?:(?:hi|hello|hey|hola|hallo|bonjour|olá|привет|здравствуйте|добрый день|привіт)(?: \\p{L}+)?[,!]?\\s+)?'
  const pattern = `^${greeting}(?:${[bot, ...(names.earlierBotLogins ?? [])].map(mentionOf).join('|')})[\\s,:]*(?:please\\s+)?${name}(?:,?\\s*please)?${rest}$`
  const [, word, more = ''] = new RegExp(pattern, 'iu').exec(typed) ?? []
  if (!word) return undefined
  const english = (['resume', 'recheck', 'ready'] as const).find((each) => each === word.toLowerCase())
  return { name: english ?? 'stop', comment, alone: !more.trim() }
}

interface Circumstances {
  team: Team
  /** Whether this `ready` would lift a "not feasible", someone else's "not now", or a disputed decision of the team's. */
  liftsTeamsVerdict: (command: Command) => boolean
}

/** Goes through the commands in order, and sorts them into those that are obeyed and those that are not. */
export function sortCommands(given: Command[], { team, liftsTeamsVerdict }: Circumstances) {
  const obeyed: Command[] = []
  const refusals: Refusal[] = []

  function whyRefused(command: Command): Refusal['why'] | undefined {
    const { author } = command.comment
    if (!team.speaksForIssue(author)) return 'notOnTeam'
    // "Ready, once Olga agrees" must not start the work.
    if (command.name === 'ready' && !command.alone) return 'notAlone'
    if (command.name === 'stop' || team.isOnTeam(author)) return undefined
    const standingStops = obeyed.slice(obeyed.findLastIndex(({ name }) => name !== 'stop') + 1)
    if (standingStops.some(({ comment }) => !sameLogin(comment.author, author))) return 'notYourStop'
    // One that a later command has replaced is not weighed against what was judged since.
    const isLatest = !given
      .slice(given.indexOf(command) + 1)
      .some(({ name, comment }) => name === 'ready' && team.isOnTeam(comment.author))
    return command.name === 'ready' && isLatest && liftsTeamsVerdict(command) ? 'notFeasible' : undefined
  }

  for (const command of given) {
    // Going on, unlike stopping, would show everybody that something was said where they cannot read it.
    if (command.comment.restricted && command.name !== 'stop') continue
    const why = whyRefused(command)
    if (why) refusals.push({ command, why })
    else obeyed.push(command)
  }
  return { obeyed, refusals }
}
