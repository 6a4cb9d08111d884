// Ranks the files by the index, and then the passages of the best files.
import { type FileIndex, indexOf } from './file-index.ts'
import { KIND_WEIGHTS } from './file-kinds.ts'
import { findMentions, type Mention } from './mentions.ts'
import { type Match, rankPassages } from './passages.ts'
import { type Weights, weighTerms } from './query.ts'
import { type CodeFile, readTexts, type Snapshot } from './snapshot.ts'
import { weighKeys } from './translations.ts'
import type { CodeQuery } from './types.ts'

const MOST_TERMS = 40
/** A search reads about this many entries of the index, which bounds its time. */
const MOST_POSTINGS = 25_000
const FILES_TO_CUT = 15
/** A translation file is followed to the code only if it is among this many best files. */
const TRANSLATION_RANKS = 5
/** As a share of the best file's score. */
const MENTION_BONUS = 0.3
/** BM25 marks long files down, but they are more often the ones that an issue is about. */
const SIZE_POWER = 0.15
const SMALL_FILE_BYTES = 2000

/** Both lists start with the best. `weights` are those by which the passages were ranked. */
export async function search(
  snapshot: Snapshot,
  query: CodeQuery,
): Promise<{ files: CodeFile[]; matches: Match[]; weights: Weights }> {
  const index = await indexOf(snapshot)
  const ownWeights = weighTerms(query)
  let weights = mostTelling(index, ownWeights)
  let scores = index.score(weights, MOST_POSTINGS)

  const translation = bestTranslation(snapshot, scores)
  for (const text of (await readTexts(snapshot, translation ? [translation] : [])).values()) {
    for (const [term, weight] of weighKeys(text, weights)) {
      ownWeights.set(term, Math.max(weight, ownWeights.get(term) ?? 0))
    }
    weights = mostTelling(index, ownWeights)
    scores = index.score(weights, MOST_POSTINGS)
  }

  const mentions = findMentions(snapshot, query)
  const ranked = rankFiles(snapshot, scores, mentions)
  // The other languages hold the same keys, and would fill every place.
  const files = [...ranked.keys()].filter((file) => file.kind !== 'translation' || file === (translation ?? file))
  const texts = await readTexts(snapshot, files.slice(0, FILES_TO_CUT))
  const best = [...texts].map(([file, text]) => ({
    file,
    text,
    weight: (ranked.get(file) ?? 0) * KIND_WEIGHTS[file.kind],
    mentionedLines: mentions.get(file)?.lines ?? [],
  }))
  return { files, matches: rankPassages(best, weights), weights }
}

/** Multiplies each weight by how rare its term is in the repository, and keeps the highest. */
export function mostTelling(index: FileIndex, weights: Weights): Weights {
  const weighed = [...weights].map(([term, weight]): [string, number] => [term, weight * index.rarityOf(term)])
  return new Map(
    highestFirst(weighed)
      .filter(([, weight]) => weight > 0)
      .slice(0, MOST_TERMS),
  )
}

const highestFirst = <T>(entries: Iterable<[T, number]>) => [...entries].sort(([, a], [, b]) => b - a)

function bestTranslation({ files }: Snapshot, scores: Map<string, number>): CodeFile | undefined {
  return highestFirst(scores)
    .slice(0, TRANSLATION_RANKS)
    .map(([path]) => files.get(path))
    .find((file) => file?.kind === 'translation')
}

function rankFiles({ files }: Snapshot, scores: Map<string, number>, mentions: Map<CodeFile, Mention>) {
  const best = [...scores.values()].reduce((a, b) => Math.max(a, b), Number.MIN_VALUE)
  const ranked = [...files.values()].flatMap((file): [CodeFile, number][] => {
    const score = (scores.get(file.path) ?? 0) / best + MENTION_BONUS * (mentions.get(file)?.certainty ?? 0)
    if (score === 0) return []
    return [[file, score * KIND_WEIGHTS[file.kind] * (file.bytes + SMALL_FILE_BYTES) ** SIZE_POWER]]
  })
  return new Map(highestFirst(ranked))
}
