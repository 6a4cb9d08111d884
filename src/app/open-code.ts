import type { Codebases } from '../code/index.ts'
import type { Config } from '../config/schema.ts'
import type { ContextTools } from '../judge/index.ts'

/** Opens the repositories that the config gives a project. */
export function projectCode({ projects }: Config, codebases: Codebases): NonNullable<ContextTools['openCode']> {
  return async (project) => {
    const repositories = projects[project.toUpperCase()]?.repository ?? []
    return repositories.length > 0 ? codebases.open(repositories) : undefined
  }
}
