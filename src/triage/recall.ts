import { readCommand } from './commands.ts'
import { type Conversation, currentVerdict, type Posted, postsOf } from './conversation.ts'
import type { Issue } from './issue.ts'
import { isUndecided, type Judgement, keyOf, type Question, type SavedState } from './posts.ts'
import { isOurs, type Settings, teamFor } from './team.ts'
import { sameLogin } from './text.ts'

type Posts = Pick<Conversation, 'posted' | 'copies'>

/** Reads the conversation back from the comments. The database only fills in what they cannot show. */
export function recall(issue: Issue, memory: SavedState, settings: Settings): Conversation {
  const team = teamFor(issue, settings)
  const posts = ourPosts(issue, settings)
  const comments = issue.comments.filter(({ author, text }) => team.isPerson(author) && text.trim())
  const commands = comments.flatMap((comment) => (team.find(comment.author) && readCommand(comment, settings)) || [])
  const bareCommands = new Set(commands.filter(({ alone }) => alone).map(({ comment }) => comment))
  const verdict = currentVerdict(posts)?.post
  const noticeTimes = postsOf(posts, 'notice').map(({ post, created }) => [post.key, created])
  return {
    issue,
    settings,
    team,
    memory,
    ...posts,
    remarks: comments.filter((comment) => !bareCommands.has(comment)),
    numbers: [],
    files: issue.attachments.filter(({ author }) => team.isPerson(author)),
    commands,
    ...recallQuestions(posts, memory),
    noticedAt: { ...memory.notices, ...Object.fromEntries(noticeTimes) },
    judgement: memory.judgement ?? judgementBehind(posts),
    overrule: memory.overrule ?? postsOf(posts, 'ready', 'blocked', 'superseded').at(-1)?.post.overrule ?? null,
    waived: memory.waived.length === 0 && verdict?.kind === 'ready' ? verdict.waived : memory.waived,
  }
}

function ourPosts(issue: Issue, settings: Settings): Posts {
  const posts: Posts = { posted: new Map(), copies: [] }
  for (const { post, ...comment } of issue.comments) {
    if (!post || !isOurs(settings, comment.author)) continue
    // An agent may ask and report, but a verdict is the bot's alone.
    if (post.kind !== 'question' && post.kind !== 'notice' && !sameLogin(settings.bot, comment.author)) continue
    if (posts.posted.has(keyOf(post))) posts.copies.push({ ...comment, post })
    else posts.posted.set(keyOf(post), { ...comment, post })
  }
  return posts
}

/** The question as last recorded: in its own comment, or in the bot's record of an agent's. */
function recorded({ posted }: Pick<Conversation, 'posted'>, { post, restricted }: Posted<Question>): Question {
  // Nothing of a hidden question is repeated. If the visible text still calls for it, it is asked anew.
  if (restricted)
    return { ...post, question: '', quote: null, options: [], unread: [], state: 'replaced', decision: null }
  const record = posted.get(`record:${post.number}`)?.post
  return record?.kind === 'notice' && record.about === 'record' ? record.question : post
}

function recallQuestions(posts: Posts, memory: SavedState): Pick<Conversation, 'questions' | 'askedAt'> {
  const asLost = (post: Question): Question => (isUndecided(post) ? { ...post, state: 'deleted' } : post)
  const known = [
    ...postsOf(posts, 'ready').flatMap(({ post }) => post.lost),
    ...memory.questions.map(({ post, postedAt }) => ({ post: asLost(post), postedAt })),
    ...postsOf(posts, 'question').map((comment) => ({ post: recorded(posts, comment), postedAt: comment.created })),
  ]
  const latest = [...new Map(known.map((entry) => [entry.post.number, entry])).values()]
  return {
    questions: latest.map(({ post }) => post).sort((a, b) => a.number - b.number),
    askedAt: new Map(latest.map(({ post, postedAt }) => [post.number, postedAt])),
  }
}

function judgementBehind(posts: Posts): Judgement | null {
  const verdict = currentVerdict(posts)?.post
  if (verdict?.kind !== 'ready') return verdict?.judgement ?? null
  const { goal, acceptance, agent, unread, overruledBy } = verdict
  // No call stands behind an overrule.
  const basis = overruledBy ? { ...verdict.basis, fingerprint: '' } : verdict.basis
  return { basis, goal, acceptance, obstacle: null, agent, answers: [], points: [], unread }
}

/** What to keep of a conversation. A question that is not posted yet is left out, or it would pass for deleted. */
export const remember = ({ judgement, questions, askedAt, noticedAt, overrule, waived }: Conversation): SavedState => ({
  judgement,
  questions: questions.flatMap((post) => {
    const postedAt = askedAt.get(post.number)
    return postedAt === undefined ? [] : [{ post, postedAt }]
  }),
  notices: noticedAt,
  overrule,
  waived,
})
