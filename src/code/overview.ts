import { estimateTokens } from './budget.ts'
import { indexOf } from './file-index.ts'
import { drawMap } from './map.ts'
import { shortened, withHeading } from './passages.ts'
import { search } from './search.ts'
import { Selection } from './selection.ts'
import type { CodeFile, Snapshot } from './snapshot.ts'
import type { CodeQuery, Excerpt } from './types.ts'

const MAP_SHARE = 0.13
/** An issue in the words of the interface finds its code by file names, so a map that can be whole gets more. */
const WHOLE_MAP_SHARE = 0.3
const TOKENS_PER_NAME = 8
/** Kept for a few lines of each good file that got no passage, from which the model can ask for more. */
const GLIMPSE_SHARE = 0.12

export async function buildOverview(
  snapshot: Snapshot,
  { query, tokens, heading }: { query: CodeQuery; tokens: number; heading: string },
): Promise<{ map: string; excerpts: Excerpt[] }> {
  const { files: ranked, matches, weights } = await search(snapshot, query)
  const index = await indexOf(snapshot)
  const isText = ({ path }: CodeFile) => index.isSourceText(path)
  const files = [...snapshot.files.values()].filter(isText)
  function mapWithin(most: number): string {
    const lines = drawMap(files, ranked.filter(isText), most - estimateTokens(heading))
    return lines && heading + lines
  }

  const namesFit = files.filter(({ kind }) => kind === 'source').length * TOKENS_PER_NAME <= tokens * WHOLE_MAP_SHARE
  const map = mapWithin(tokens * (namesFit ? WHOLE_MAP_SHARE : MAP_SHARE))
  const mapTokens = estimateTokens(map)
  const selection = new Selection(tokens - mapTokens)
  const passages = matches.flatMap(withHeading)

  await selection.addAll(passages, tokens * GLIMPSE_SHARE)
  for (const match of matches) if (!selection.has(match.file)) await selection.addAll([shortened(match, weights)])
  const allFit = await selection.addAll(passages)
  // When little matches, the map takes the rest.
  return { map: allFit ? mapWithin(mapTokens + selection.tokensLeft) : map, excerpts: selection.excerpts() }
}
