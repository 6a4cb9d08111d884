import { estimateTokens } from './budget.ts'
import { indexOf } from './file-index.ts'
import { drawMap } from './map.ts'
import { search } from './search.ts'
import { Selection } from './selection.ts'
import type { Snapshot } from './snapshot.ts'
import type { CodeQuery, Excerpt } from './types.ts'

const MAP_SHARE = 0.15
/** An issue in the words of the interface finds its code by the file names, so a map that can be whole gets more. */
const WHOLE_MAP_SHARE = 0.3

export async function buildOverview(
  snapshot: Snapshot,
  { query, tokens, heading }: { query: CodeQuery; tokens: number; heading: string },
): Promise<{ map: string; excerpts: Excerpt[] }> {
  const { files: ranked, matches } = await search(snapshot, query)
  const index = await indexOf(snapshot)
  const files = [...snapshot.files.values()].filter(({ path }) => index.isSourceText(path))
  const mapWithin = (most: number) => heading + drawMap(files, ranked, most - estimateTokens(heading))

  const sourceNames = files.filter(({ kind }) => kind === 'source').length
  const share = sourceNames * 8 <= tokens * WHOLE_MAP_SHARE ? WHOLE_MAP_SHARE : MAP_SHARE
  const map = mapWithin(tokens * share)
  const mapTokens = estimateTokens(map)

  const selection = new Selection(tokens - mapTokens)
  for (const match of matches) {
    if (!(await selection.add(match))) return { map, excerpts: selection.excerpts() }
  }
  // Little matched, so the map takes the rest.
  return { map: mapWithin(mapTokens + selection.tokensLeft), excerpts: selection.excerpts() }
}
