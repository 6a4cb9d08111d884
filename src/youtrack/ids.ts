/** A readable id (DEMO-7) or a database id (2-17). Nothing else may become part of a path. */
export const ISSUE_ID = /^[\p{L}\p{N}_]{1,64}-\d{1,12}$/u
export const DATABASE_ID = /^\d+-\d+$/

/** An empty id would turn an edit into a new comment, and `..` a comment's deletion into the issue's. */
export function segment(id: string): string {
  if (!ISSUE_ID.test(id)) throw new Error(`Not a YouTrack id: ${JSON.stringify(id)}`)
  return encodeURIComponent(id)
}
