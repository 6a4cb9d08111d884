// Ranks the files by the index, and then the passages of the best files.
import { type FileIndex, indexOf } from './file-index.ts'
import { KIND_WEIGHTS } from './file-kinds.ts'
import { findMentions, type Mention, type Weights, weighTerms } from './query.ts'
import type { Candidate } from './selection.ts'
import { type CodeFile, readTexts, type Snapshot } from './snapshot.ts'
import type { Passage } from './source-text.ts'
import { definitionTerm, termsOfWord } from './terms.ts'
import type { CodeQuery } from './types.ts'

export interface Match extends Candidate {
  score: number
}

const MOST_TERMS = 80
/** A search reads about this many entries of the index, which bounds its time. */
const MOST_POSTINGS = 30_000
const FILES_TO_CUT = 15

export async function search(snapshot: Snapshot, query: CodeQuery): Promise<{ files: CodeFile[]; matches: Match[] }> {
  const index = await indexOf(snapshot)
  const { forFiles, forPassages } = chooseTerms(index, weighTerms(query))
  const mentions = findMentions(snapshot, query)
  const fileScores = rankFiles(snapshot, index.score(forFiles), mentions)
  const files = [...fileScores.keys()]

  const matches: Match[] = []
  for (const [file, text] of await readTexts(snapshot, files.slice(0, FILES_TO_CUT))) {
    const lines = mentions.get(file)?.lines ?? []
    for (const passage of text.passages) {
      const { first, last } = passage
      const isMentioned = lines.some((line) => first <= line && line <= last)
      const own = scorePassage(passage, forPassages) * (isMentioned ? 1.5 : 1)
      // A file that matches by its path alone still shows its start.
      const score =
        Math.max(own, first === 1 || isMentioned ? 0.01 : 0) *
        (fileScores.get(file) ?? 0) ** 1 *
        KIND_WEIGHTS[file.kind] ** 1
      if (score > 0) matches.push({ file, text, first, last, score })
    }
  }
  return { files, matches: spreadOverFiles(matches) }
}

/** The most telling terms. For passages, each weight includes how rare the term is in the whole repository. */
function chooseTerms(index: FileIndex, weights: Weights): { forFiles: Weights; forPassages: Weights } {
  const terms = [...index.frequencies([...weights.keys()])]
    .filter(([, files]) => files > 0)
    .map(([term, files]) => {
      const weight = weights.get(term) ?? 0
      const rarity = Math.log(1 + (index.fileCount - files + 0.5) / (files + 0.5))
      // FTS5 gives next to nothing for a term that half of the files hold, which in a small repository is any term.
      const builtInRarity = Math.max(1e-6, Math.log((index.fileCount - files + 0.5) / (files + 0.5)))
      return { term, files, value: weight * rarity, builtInRarity }
    })
    .sort((a, b) => b.value - a.value)
    .slice(0, MOST_TERMS)
  const forFiles: Weights = new Map()
  let postings = 0
  for (const { term, files, value, builtInRarity } of terms) {
    if (postings > MOST_POSTINGS) break
    postings += files
    forFiles.set(term, value / builtInRarity)
  }
  return { forFiles, forPassages: new Map(terms.map(({ term, value }) => [term, value])) }
}

/** The best file first. */
function rankFiles({ files }: Snapshot, scores: Map<string, number>, mentions: Map<CodeFile, Mention>) {
  const best = [...scores.values()].reduce((a, b) => Math.max(a, b), Number.MIN_VALUE)
  const ranked = [...files.values()].flatMap((file): [CodeFile, number][] => {
    const score = (scores.get(file.path) ?? 0) / best + 0.3 * (mentions.get(file)?.certainty ?? 0)
    return score > 0 ? [[file, score * KIND_WEIGHTS[file.kind]]] : []
  })
  return new Map(ranked.sort(([, a], [, b]) => b - a))
}

const USUAL_PASSAGE_TERMS = 100
const SATURATION = 1.2
const LENGTH_EFFECT = 0.4

/** BM25, with more for the name of the definition that the passage belongs to. */
function scorePassage({ terms, termCount, names }: Passage, weights: Weights): number {
  const damping = SATURATION * (1 - LENGTH_EFFECT + (LENGTH_EFFECT * termCount) / USUAL_PASSAGE_TERMS)
  const nameTerms = new Set(names.flatMap(termsOfWord))
  let score = 0
  for (const [term, weight] of weights) {
    const count = (terms.get(term) ?? 0) + (nameTerms.has(term) ? 2 : 0)
    score += (weight * count) / (count + damping)
  }
  for (const [at, name] of names.entries()) {
    score += (weights.get(definitionTerm(name)) ?? 0) * (at === names.length - 1 ? 1 : 0.3)
  }
  return score
}

/** Each further passage of a file counts for less, since the best file is often not the right one. */
function spreadOverFiles(matches: Match[]): Match[] {
  const byScore = (a: Match, b: Match) => b.score - a.score
  const taken = new Map<CodeFile, number>()
  return matches
    .sort(byScore)
    .map((match) => {
      const before = taken.get(match.file) ?? 0
      taken.set(match.file, before + 1)
      return { ...match, score: match.score / (1 + 0.1 * before) }
    })
    .sort(byScore)
}
