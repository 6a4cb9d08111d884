/** Lines of one file, with secrets masked. Lines count from 1. */
export interface Excerpt {
  /** Set only if the project has several repositories. */
  repository?: string
  path: string
  firstLine: number
  lastLine: number
  text: string
}

/** An issue's words. The title weighs more than the text. */
export interface CodeQuery {
  title: string
  text: string
}

/** A project's repositories, each fixed at one commit. */
export interface Codebase {
  /** `repository` is a short name that is safe to show: it holds no host, credentials or local folder. */
  commits: { repository: string; commit: string }[]
  /** The repositories that could not be read at all. `reason` names the cause and the remedy, for an alert. */
  unread: { repository: string; reason: string }[]
  /** The repositories whose last fetch failed, so that an older commit serves. */
  outdated?: { repository: string; reason: string }[]
  /** A compact map of the files and the passages that match best, together within each repository's `tokens`. */
  overview(query: CodeQuery): Promise<{ map: string; excerpts: Excerpt[] }>
  /**
   * Answers one `look`: each item is a path, a `path:line` or words to search for. The excerpts take at most half of
   * `tokens`, and repeat no line of `shown`. `notFound` lists the items that found nothing. Of a file that
   * is too long to show whole, the passages that match `query` come first.
   */
  look(items: string[], shown: Excerpt[], query?: CodeQuery): Promise<{ excerpts: Excerpt[]; notFound: string[] }>
}

/** A checkout on disk. It stands at no commit, so `commits` is empty. */
export interface Checkout extends Codebase {
  /** A whole file with secrets masked and `\n` line ends, or `undefined` for one that `look` would not show. */
  read(path: string): Promise<string | undefined>
}
