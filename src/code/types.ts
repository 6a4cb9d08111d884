/** Lines of one file, with secrets masked. Lines count from 1. */
export interface Excerpt {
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
  /** A compact map of the files and the passages that match best, together within each repository's `tokens`. */
  overview(query: CodeQuery): Promise<{ map: string; excerpts: Excerpt[] }>
  /**
   * Answers one `look`: each item is a path, a `path:line` or words to search for. The excerpts take at most half of
   * `tokens`, and repeat no line of `shown`. `notFound` lists the items that found nothing.
   */
  look(items: string[], shown: Excerpt[]): Promise<{ excerpts: Excerpt[]; notFound: string[] }>
}
