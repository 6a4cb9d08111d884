import Sqlite from 'better-sqlite3'
import { messageOf, UsageError } from '../lib/errors.ts'

/** npm 12 skips the module's build unless it is approved, and a build suits one major version of Node. */
export function requireSqlite(): void {
  try {
    new Sqlite(':memory:').close()
  } catch (error) {
    const [cause] = messageOf(error).split(/\n|\. Tried:/)
    throw new UsageError(
      `The SQLite module is not built for this Node (${cause}). In a clone, run \`npm ci\`. ` +
        'After a global install, run `npm rebuild -g --allow-scripts=better-sqlite3 better-sqlite3`.',
    )
  }
}
