import type { Codebase } from '../../code/types.ts'
import type { Config } from '../../config/schema.ts'
import { openRepository } from '../../git/repository.ts'
import { outlineOf } from './outline.ts'

export interface CodeTools {
  redact: (text: string) => string
  env?: NodeJS.ProcessEnv | undefined
  /** Globs of files that no model may see. */
  exclude?: string[] | undefined
}

/** A checkout does not say which project it belongs to, so what any project excludes is excluded. */
export const excludedIn = ({ projects }: Config): string[] =>
  Object.values(projects).flatMap(({ repository }) => repository.flatMap(({ exclude }) => exclude))

export async function openCode(
  root: string,
  { env = process.env }: CodeTools,
): Promise<Pick<Codebase, 'overview' | 'look'>> {
  const files = await (await openRepository(root, env)).files()
  return {
    overview: async () => ({ map: outlineOf(files), excerpts: [] }),
    look: async (items) => ({ excerpts: [], notFound: items }),
  }
}
