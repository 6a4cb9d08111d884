import { indexOf } from './file-index.ts'
import { KIND_WEIGHTS } from './file-kinds.ts'
import { filesAt, isPathOnly, type PathItem, pathReadings, unquoted } from './look-item.ts'
import { fitsIn, inSteps, inTurns, namedRanges, summaryRanges } from './look-ranges.ts'
import { rankPassages, withHeading } from './passages.ts'
import { weighTerms } from './query.ts'
import { mostTelling, search } from './search.ts'
import { type Candidate, Selection } from './selection.ts'
import { type CodeFile, readTexts, type Snapshot } from './snapshot.ts'
import type { LineRange, SourceText } from './source-text.ts'
import type { CodeQuery, Excerpt } from './types.ts'

export interface LookTarget {
  name: string
  snapshot: Snapshot
  tokens: number
  shown: Excerpt[]
}

/** What the items of one look share. */
interface Look {
  itemCount: number
  query: CodeQuery | undefined
}

const MOST_ITEMS = 20
const LONGEST_ITEM = 500
const MOST_FILES_PER_ITEM = 40
const MOST_MATCHES = 10
/** A match that scores less than this share of the best one is noise. */
const WEAKEST_MATCH = 0.2

export async function answerLook(items: string[], targets: LookTarget[], query: CodeQuery | undefined) {
  const asked = [...new Set(items)].slice(0, MOST_ITEMS)
  const look = { itemCount: asked.length, query }
  const wanted = new Map(targets.map((target) => [target, [] as Candidate[][]]))
  const found = new Set<string>()
  for (const item of asked) {
    for (const [target, candidates] of await findCandidates(unquoted(item.slice(0, LONGEST_ITEM)), targets, look)) {
      if (candidates.length === 0) continue
      wanted.get(target)?.push(candidates)
      found.add(item)
    }
  }
  const answers = [...wanted].map(async ([{ name, tokens, shown }, lists]) => ({
    name,
    excerpts: await shareTokens(lists, new Selection(tokens, shown)),
  }))
  return { answers: await Promise.all(answers), notFound: items.filter((item) => !found.has(item)) }
}

/** What an item asks for in each repository, the most useful lines first. It is words if it is a path in none. */
async function findCandidates(item: string, targets: LookTarget[], look: Look): Promise<Map<LookTarget, Candidate[]>> {
  const found = new Map<LookTarget, Candidate[]>()
  for (const target of targets) {
    const candidates = await byPath(item, target, look)
    if (candidates) found.set(target, candidates)
  }
  if (found.size > 0 || isPathOnly(item)) return found
  for (const target of targets) found.set(target, await byWords(item, target.snapshot))
  return found
}

async function byWords(words: string, snapshot: Snapshot): Promise<Candidate[]> {
  const { matches } = await search(snapshot, { title: words, text: '' })
  const least = (matches[0]?.score ?? 0) * WEAKEST_MATCH
  return matches
    .filter(({ score }) => score >= least)
    .slice(0, MOST_MATCHES)
    .flatMap(withHeading)
    .flatMap((match) => inSteps(match).map((range) => ({ ...match, ...range })))
}

async function byPath(
  item: string,
  { snapshot, name, tokens }: LookTarget,
  look: Look,
): Promise<Candidate[] | undefined> {
  for (const reading of pathReadings(item, name)) {
    const files = filesAt(snapshot, reading.path)
    if (files.length === 0) continue
    const texts = await readTexts(snapshot, files.sort(byUse).slice(0, MOST_FILES_PER_ITEM))
    const share = { snapshot, query: look.query, tokens: tokens / look.itemCount / texts.size }
    const lists: Candidate[][] = []
    for (const [file, text] of texts) {
      const ranges = await rangesOf(reading, file, text, share)
      lists.push(ranges.map(({ first, last }) => ({ file, text, first, last })))
    }
    return inTurns(lists)
  }
  return undefined
}

const byUse = (a: CodeFile, b: CodeFile): number =>
  KIND_WEIGHTS[b.kind] - KIND_WEIGHTS[a.kind] || a.path.split('/').length - b.path.split('/').length

async function rangesOf(
  item: PathItem,
  file: CodeFile,
  text: SourceText,
  { snapshot, query, tokens }: { snapshot: Snapshot; query: CodeQuery | undefined; tokens: number },
): Promise<LineRange[]> {
  const named = namedRanges(item, text)
  if (named) return named
  if (fitsIn(text, tokens)) return inSteps({ first: 1, last: text.lines.length })
  // A name that is no definition may still stand in the file.
  const about = item.name ? { title: item.name, text: '' } : query
  if (!about) return summaryRanges(text, [], tokens)
  const weights = mostTelling(await indexOf(snapshot), weighTerms(about))
  const matches = rankPassages([{ file, text, weight: 1, mentionedLines: [] }], weights)
  return summaryRanges(text, matches.slice(0, MOST_MATCHES).flatMap(withHeading), tokens)
}

/** The item that has had the fewest tokens goes next, so a long file cannot crowd out the other items. */
async function shareTokens(lists: Candidate[][], selection: Selection): Promise<Excerpt[]> {
  const queues = lists.map((candidates) => ({ candidates, spent: 0 }))
  for (;;) {
    const [queue] = queues.filter(({ candidates }) => candidates.length > 0).sort((a, b) => a.spent - b.spent)
    if (!queue) return selection.excerpts()
    const before = selection.tokensLeft
    if (!(await selection.addAll(queue.candidates.splice(0, 1)))) queue.candidates = []
    queue.spent += before - selection.tokensLeft
  }
}
