import { type Command, readCommand, sortCommands } from './commands.ts'
import { type Conversation, type ConversationAt, currentVerdict, type Posted, postsOf } from './conversation.ts'
import { answerableAfter } from './evidence.ts'
import type { Comment, Issue } from './issue.ts'
import { numberIn } from './number-reply.ts'
import { keyOf, type SavedState } from './posts.ts'
import { isUndecided, transition } from './question-states.ts'
import type { Judgement, Question } from './records.ts'
import { isOurs, type Settings, type Team, teamFor } from './team.ts'
import { sameLogin } from './text.ts'

/** A double click or a slow page sends a reply twice within this time. */
const REPEAT_MS = 3000

type Posts = Pick<Conversation, 'posted' | 'copies'>

/** Reads the conversation back from the comments. The database only fills in what they cannot show. */
export function readFromComments(issue: Issue, saved: SavedState, settings: Settings): ConversationAt<'read'> {
  const team = teamFor(issue, settings)
  const posts = ourPosts(issue, saved, settings)
  const { questions, askedAt } = readQuestions(posts, saved, issue)
  const verdict = currentVerdict(posts)?.post
  const judgement = saved.judgement ?? judgementInVerdict(posts)
  const overrule = saved.overrule ?? postsOf(posts, 'ready', 'blocked', 'superseded').at(-1)?.post.overrule ?? null
  const noticeTimes = postsOf(posts, 'notice').map(({ post, created }) => [post.key, created])
  const noticedAt = { ...saved.notices, ...Object.fromEntries(noticeTimes) }

  const comments = issue.comments.filter(({ author, text }) => team.isPerson(author) && text.trim())
  const given = [...comments, ...issue.restrictedComments]
    .sort((a, b) => a.created - b.created)
    .filter(({ author }) => team.isPerson(author))
    .flatMap((comment) => {
      const names = {
        author: [comment.author, team.accountOf(comment.author)?.fullName],
        earlierBotLogins: saved.botLogins,
      }
      return readCommand(comment, settings, names) ?? []
    })
  const liftsTeamsVerdict = (command: Command) =>
    wouldLiftTeamsVerdict(command, { judgement, overrule, noticedAt, questions, team })
  const { obeyed, refusals } = sortCommands(given, { team, liftsTeamsVerdict })

  // A verdict with no recorded context dates from when a repeat was one more remark, and would no longer match.
  const judgedWithRepeatsAt = judgement?.basis?.context === null ? currentVerdict(posts)?.updated : undefined
  const isTakenAsItIs = ({ id, created }: Comment) =>
    questions.some(({ decision }) => decision?.source?.id === id) ||
    (judgedWithRepeatsAt !== undefined && created < judgedWithRepeatsAt)

  return {
    stage: 'read',
    issue,
    settings,
    team,
    saved,
    ...posts,
    leakingKeys: [],
    remarks: withoutRepeats(withoutBareCommands(comments, given, team, issue), isTakenAsItIs, settings),
    numbers: [],
    files: issue.attachments.filter(({ author }) => team.isPerson(author)),
    commands: obeyed,
    refusals,
    questions,
    askedAt,
    noticedAt,
    judgement,
    overrule,
    waived: saved.waived.length === 0 && verdict?.kind === 'ready' ? verdict.waived : saved.waived,
  }
}

export const refusalKey = ({ comment }: Command): string => `refused:${comment.id}`

/** A command is weighed when it is first seen, and stays obeyed or refused whatever is judged later. */
function wouldLiftTeamsVerdict(
  command: Command,
  {
    judgement,
    overrule,
    noticedAt,
    questions,
    team,
  }: Pick<Conversation, 'judgement' | 'overrule' | 'noticedAt' | 'questions' | 'team'>,
): boolean {
  if (refusalKey(command) in noticedAt) return true
  if (overrule?.id === command.comment.id) return false
  const disputes = questions.flatMap((question) => {
    // The last judgement may hold a dispute that the question's comment does not show yet.
    const unrecorded = judgement?.answers.find(
      (answer) =>
        answer.question === question.number &&
        answer.state === 'open' &&
        answer.decision.mark.at > answerableAfter(question).at,
    )
    return (isUndecided(question) ? question.overturned : null) ?? unrecorded?.overturned ?? []
  })
  if (disputes.some(({ whose }) => team.isOnTeam(whose))) return true
  const { obstacle = null, hold = null } = judgement ?? {}
  return obstacle !== null || (hold?.reason === 'postponed' && !sameLogin(hold.to, command.comment.author))
}

/** From a passer-by, the words of a command are one more remark. */
function withoutBareCommands(comments: Comment[], given: Command[], team: Team, { reporter }: Issue): Comment[] {
  const bare = given
    .filter(({ alone, comment }) => alone && (team.isOnTeam(comment.author) || sameLogin(reporter, comment.author)))
    .map(({ comment }) => comment)
  return comments.filter((comment) => !bare.includes(comment))
}

/** The same number, sent twice in a row by one person, is one answer. */
function withoutRepeats(
  comments: Comment[],
  isTakenAsItIs: (comment: Comment) => boolean,
  settings: Settings,
): Comment[] {
  const lastBy = new Map<string | null, Comment>()
  return comments.filter((comment) => {
    const previous = lastBy.get(comment.author)
    lastBy.set(comment.author, comment)
    if (!previous || comment.created - previous.created > REPEAT_MS) return true
    if (isTakenAsItIs(comment)) return true
    const number = numberIn(comment.text, settings)
    return number === undefined || number !== numberIn(previous.text, settings)
  })
}

function ourPosts(issue: Issue, saved: SavedState, settings: Settings): Posts {
  const posts: Posts = { posted: new Map(), copies: [] }
  const known = saved.verdict ? [...saved.questions, saved.verdict] : saved.questions
  for (const comment of issue.comments.filter(({ author }) => isOurs(settings, author))) {
    // A comment keeps its time of creation through edits, which is how one that lost its marker is known again.
    const post = comment.post ?? known.find(({ postedAt }) => postedAt === comment.created)?.post
    if (!post) continue
    // An agent may ask and report, but a verdict is the bot's alone.
    if (post.kind !== 'question' && post.kind !== 'notice' && !sameLogin(settings.bot, comment.author)) continue
    const found: Posted = { ...comment, post, lostMarker: !comment.post }
    const original = known.find((entry) => keyOf(entry.post) === keyOf(post))
    // An agent's notes may repeat a comment with its marker. They do not become that comment when it is deleted.
    const isRepeatedInNotes = original !== undefined && original.postedAt < comment.created && comment.hasOtherText?.()
    if (posts.posted.has(keyOf(post)) || isRepeatedInNotes) posts.copies.push(found)
    else posts.posted.set(keyOf(post), found)
  }
  return posts
}

/** The question as last recorded: in its own comment, or in the bot's record of an agent's. */
export function recordedQuestion(
  { posted }: Pick<Conversation, 'posted'>,
  number: number,
): Posted<Question> | undefined {
  const [own, record] = [posted.get(`question:${number}`), posted.get(`record:${number}`)]
  if (own?.post.kind !== 'question') return undefined
  if (record?.post.kind === 'notice' && record.post.about === 'record') return { ...record, post: record.post.question }
  return { ...own, post: own.post }
}

function readQuestions(posts: Posts, saved: SavedState, issue: Issue): Pick<Conversation, 'questions' | 'askedAt'> {
  // A later entry wins, so a question counts as deleted only if no comment shows it.
  const known = [
    ...postsOf(posts, 'ready').flatMap(({ post }) => post.lost),
    ...saved.questions.map(({ post, postedAt }) => ({ post: transition(post, 'deleteComment'), postedAt })),
    ...postsOf(posts, 'question').map(({ post, created }) => ({
      post: recordedQuestion(posts, post.number)?.post ?? post,
      postedAt: created,
    })),
  ]
  const latest = [...new Map(known.map((entry) => [entry.post.number, entry])).values()]
  return {
    questions: latest.map(({ post }) => withCurrentLogin(post, issue)).sort((a, b) => a.number - b.number),
    askedAt: new Map(latest.map(({ post, postedAt }) => [post.number, postedAt])),
  }
}

function withCurrentLogin(question: Question, { accounts }: Issue): Question {
  const login = accounts.find(({ id }) => id === question.addresseeId)?.login
  return login && !sameLogin(login, question.addressee) ? { ...question, addressee: login } : question
}

function judgementInVerdict(posts: Posts): Judgement | null {
  const verdict = currentVerdict(posts)?.post
  if (verdict?.kind !== 'ready') return verdict?.judgement ?? null
  const { goal, acceptance, files, agent, unread, moreUnread, recalled, keywords, sources, translations } = verdict
  return {
    ...{ goal, acceptance, files, agent, unread, moreUnread, recalled, keywords, sources, translations },
    ...{ obstacle: null, hold: null, answers: [], response: null, code: null, seen: [] },
    basis: verdict.overruledBy ? null : verdict.basis,
    points: verdict.assumed,
  }
}
