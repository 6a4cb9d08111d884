// When a comment is restricted, the bot may no longer be able to read it. So whatever the model writes is recorded with
// its sources: the ids of the comments, files, fields, issues and articles whose words it repeats.
import type { Issue } from './issue.ts'
import type { Post, SavedState } from './posts.ts'
import type { Decision, Point, Recalled } from './records.ts'
import { hashOf, wordsOf } from './text.ts'

export interface Source {
  id: string
  text: string
}

/** Fewer words in a row than this are shared by chance. */
const WORDS_IN_A_ROW = 4
/** A figure, a code, or a capitalised word within a sentence, which is mostly a name. One of these is enough. */
const TELLING_WORD = /[\p{L}\p{N}]*\p{N}[\p{L}\p{N}]{2,}|(?<=[\p{Ll},] )\p{Lu}\p{L}{2,}/gu

export const sourceIds = {
  field: (name: string) => `field:${name}`,
  image: (attachmentId: string) => `image:${attachmentId}`,
  issue: (key: string) => `issue:${key}`,
  article: (id: string) => `article:${id}`,
  /** A comment or file on another issue. */
  within: (key: string, id: string) => `within:${key}:${id}`,
  /** Not a source of words. It is watched in the same way, so that a `ready` that recalls it hears of its correction. */
  decision: (key: string, text: string) => `decision:${key}:${hashOf(text)}`,
}

/** What a source outside the issue is, and the key of the issue or article that holds it. */
export function readOutsideSource(id: string): { kind: string; key: string; part: string | undefined } | undefined {
  const [kind = '', key, part] = id.split(':')
  return key && ['issue', 'within', 'decision', 'article'].includes(kind) ? { kind, key, part } : undefined
}

/** Each run of words in the text. A text that is shorter than one run is its own. */
function runsOf(text: string): string[] {
  const words = wordsOf(text).trim().split(' ').filter(Boolean)
  const count = words.length === 0 ? 0 : Math.max(1, words.length - WORDS_IN_A_ROW + 1)
  return Array.from({ length: count }, (_, at) => ` ${words.slice(at, at + WORDS_IN_A_ROW).join(' ')} `)
}

/** Finds the sources that texts repeat. Words that `openText` holds too are nobody's secret. */
export function createSourceFinder(
  openText: string,
  sources: Source[],
  { runsOnly = false } = {},
): (texts: (string | null)[]) => string[] {
  const open = wordsOf(openText)
  const isSecret = (words: string) => !open.includes(words)
  const known = sources.map(({ id, text }) => ({
    id,
    words: wordsOf(text),
    telling: [...new Set(runsOnly ? [] : text.match(TELLING_WORD))].map(wordsOf).filter(isSecret),
  }))
  return (texts) => {
    const written = texts.filter((text) => text !== null)
    // A name that opens a sentence in its source shows as one where the model puts it within a sentence.
    const names = runsOnly ? [] : written.flatMap((text) => text.match(TELLING_WORD) ?? []).map(wordsOf)
    const runs = [...written.flatMap(runsOf), ...names].filter(isSecret)
    const all = wordsOf(written.join('\n'))
    const repeated = known.filter(
      ({ words, telling }) =>
        runs.some((run) => words.includes(run)) ||
        telling.some((word) => all.includes(word)) ||
        // A source of two or three words holds no run.
        (words.trim().includes(' ') && isSecret(words) && all.includes(words)),
    )
    return [...new Set(repeated.map(({ id }) => id))]
  }
}

/** Whether the source is restricted now. One that has vanished may be hidden from the bot, and counts as restricted. */
export function isRestrictedSource(issue: Issue, id: string): boolean {
  if (issue.restrictedSources.includes(id)) return true
  // An image counts as a source of all that the model wrote beside it, so removing one must not erase the conversation.
  if (id.startsWith('image:') || readOutsideSource(id)) return false
  const isVisible =
    issue.comments.some((comment) => comment.id === id && !comment.restricted) ||
    issue.attachments.some((file) => file.id === id) ||
    issue.textFields.some(({ name }) => sourceIds.field(name) === id) ||
    issue.fields.some(({ names, isPublic }) => isPublic && names.some((name) => sourceIds.field(name) === id))
  return !isVisible && !issue.deletedIds.includes(id)
}

/** A pick of an option repeats nobody's words. Any other decision holds its evidence. */
export const sourcesOfDecision = ({ source, sources, byNumber }: Decision): string[] =>
  source && !byNumber ? [source.id, ...sources] : sources

/** Every source that these comments, or what the database holds of the issue, draw on. */
export function sourcesOf(posts: Post[], saved?: SavedState): string[] {
  const ofPoint = ({ sources }: Point) => [...(sources?.quote ?? []), ...(sources?.wording ?? [])]
  function ofPost(post: Post): string[] {
    if (post.kind === 'question') return [...ofPoint(post), ...(post.decision?.sources ?? [])]
    if (post.kind === 'ready')
      return [
        ...(post.sources ?? []),
        ...post.waived.flatMap(ofPoint),
        ...post.lost.flatMap((lost) => ofPost(lost.post)),
      ]
    if (post.kind === 'blocked') return post.judgement?.sources ?? []
    if (post.kind === 'notice' && post.about === 'record') return ofPost(post.question)
    return 'sources' in post ? post.sources : []
  }
  const all = [...posts, ...(saved?.questions.map(({ post }) => post) ?? [])].flatMap(ofPost)
  const recalled = [
    ...posts.flatMap((post) => (post.kind === 'ready' ? post.recalled : [])),
    ...(saved?.judgement?.recalled ?? []),
  ]
  const decisions = recalled.map(({ issue, text }) => sourceIds.decision(issue, text))
  return [...new Set([...all, ...(saved?.judgement?.sources ?? []), ...decisions])]
}

/** Whether a decision of another issue has been corrected or taken back since it was recalled. */
export const isOutdated = ({ restrictedSources }: Issue, { issue, text }: Recalled): boolean =>
  restrictedSources.includes(sourceIds.decision(issue, text))
