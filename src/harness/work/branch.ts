import type { Repository } from '../../git/repository.ts'

export const branchOf = (slug: string): string => `issue-triage/${slug}`

export const slugIn = (branch: string): string => branch.slice(branch.lastIndexOf('/') + 1)

export const hasBranch = async (repository: Repository, slug: string): Promise<boolean> =>
  (await repository.commitOf(`refs/heads/${branchOf(slug)}`)) !== undefined
