import type { z } from 'zod'
import type { Link } from '../triage/index.ts'
import type { IssueJson, LinkJson } from './schemas.ts'

type RawLink = z.output<typeof LinkJson>

/** YouTrack's own link types, and their phrase as read from the inward end. */
const STOCK_TYPES = [
  { kind: 'dependsOn', name: 'depend', phrase: 'depends on' },
  { kind: 'duplicates', name: 'duplicate', phrase: 'duplicates' },
] as const

function phraseOf({ direction, linkType }: RawLink): string {
  return (direction === 'INWARD' && linkType?.targetToSource) || linkType?.sourceToTarget || 'is linked to'
}

/** An admin may rename a type or its phrases, so the phrase decides where it is the stock one, and else the name. */
function kindOf(link: RawLink): Link['kind'] {
  const { name = '', sourceToTarget = '', targetToSource = '' } = link.linkType ?? {}
  const stock = STOCK_TYPES.find((type) => {
    const hasStockPhrase = [sourceToTarget, targetToSource].some((phrase) => phrase.toLowerCase() === type.phrase)
    if (hasStockPhrase) return phraseOf(link).toLowerCase() === type.phrase
    return name.toLowerCase() === type.name && link.direction === 'INWARD'
  })
  return stock?.kind ?? 'other'
}

/** The parent comes first, then the links that can hold the issue, then the rest. */
export function toLinks({ id, links, parent, project }: z.output<typeof IssueJson>): Link[] {
  const parents = parent?.issues ?? []
  const groups = [
    { kind: 'parent' as const, phrase: 'subtask of', issues: parents },
    ...links.map((link) => ({ kind: kindOf(link), phrase: phraseOf(link), issues: link.issues })),
  ]
  const all = groups.flatMap(({ kind, phrase, issues }) =>
    issues.map((other) => ({
      kind,
      phrase,
      id: other.id,
      key: other.idReadable,
      resolved: typeof other.resolved === 'number',
      isReadable: other.visibility && other.project?.shortName === project.key,
    })),
  )
  const isParentAgain = (link: Link) => link.kind === 'other' && parents.some((one) => one.id === link.id)
  const distinct = all.filter((link) => link.id !== id && !isParentAgain(link))
  return [...distinct.filter(({ kind }) => kind !== 'other'), ...distinct.filter(({ kind }) => kind === 'other')]
}
