import { estimateTokens } from './budget.ts'
import { KIND_WEIGHTS } from './file-kinds.ts'
import { filesAt, isPathOnly, type PathItem, pathReadings, unquoted } from './look-item.ts'
import { search } from './search.ts'
import { type Candidate, Selection } from './selection.ts'
import { type CodeFile, readTexts, type Snapshot } from './snapshot.ts'
import type { LineRange, SourceText } from './source-text.ts'
import type { Excerpt } from './types.ts'

export interface LookTarget {
  name: string
  snapshot: Snapshot
  tokens: number
  shown: Excerpt[]
}

const MOST_ITEMS = 20
const LONGEST_ITEM = 500
const MOST_FILES_PER_ITEM = 12
const MOST_MATCHES = 8
/** A match that scores less than this share of the best one is noise. */
const WEAKEST_MATCH = 0.25
/** Lines are added in steps of this size, so that items and files can take turns. */
const STEP_LINES = 8
const MOST_LINES_AROUND = 80

export async function answerLook(items: string[], targets: LookTarget[]) {
  const wanted = new Map(targets.map((target) => [target, [] as Candidate[][]]))
  const found = new Set<string>()
  const asked = [...new Set(items)].slice(0, MOST_ITEMS)
  for (const item of asked) {
    for (const [target, candidates] of await findCandidates(
      unquoted(item.slice(0, LONGEST_ITEM)),
      targets,
      asked.length,
    )) {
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

/** What an item asks for in each repository, the most useful lines first. A path in one is not searched in the others. */
async function findCandidates(item: string, targets: LookTarget[], itemCount: number) {
  const found = new Map<LookTarget, Candidate[]>()
  for (const target of targets) {
    const candidates = await byPath(item, target, target.tokens / itemCount)
    if (candidates) found.set(target, candidates)
  }
  if (found.size > 0 || isPathOnly(item)) return found
  for (const target of targets) {
    const { matches } = await search(target.snapshot, { title: item, text: '' })
    const least = (matches[0]?.score ?? 0) * WEAKEST_MATCH
    found.set(target, matches.filter(({ score }) => score >= least).slice(0, MOST_MATCHES))
  }
  return found
}

async function byPath(item: string, { snapshot, name }: LookTarget, tokens: number): Promise<Candidate[] | undefined> {
  for (const reading of pathReadings(item, name)) {
    const found = filesAt(snapshot, reading.path)
    if (!found) continue
    const texts = await readTexts(snapshot, found.files.sort(byUse).slice(0, MOST_FILES_PER_ITEM))
    const lists = [...texts].map(([file, text]) =>
      rangesFor(reading, text, tokens / texts.size).map((range) => ({ file, text, ...range })),
    )
    return inTurns(lists)
  }
  return undefined
}

const byUse = (a: CodeFile, b: CodeFile): number =>
  KIND_WEIGHTS[b.kind] - KIND_WEIGHTS[a.kind] || a.path.split('/').length - b.path.split('/').length

function rangesFor({ firstLine, lastLine, name }: PathItem, text: SourceText, tokens: number): LineRange[] {
  const end = text.lines.length
  const clamp = (line: number) => Math.max(1, Math.min(line, end))
  if (firstLine !== undefined && lastLine !== undefined && firstLine < lastLine)
    return steps(clamp(firstLine), clamp(lastLine))
  const line = firstLine ?? text.definitions.find((definition) => definition.name === name?.split('.').at(-1))?.line
  if (line !== undefined) return around(clamp(line), end)

  const whole = steps(1, end)
  if (estimateTokens(text.lines.slice(0, tokens).join('\n')) <= tokens && end <= tokens) return whole
  return inTurns([whole, outline(text, tokens)])
}

/** The lines that start definitions, the outermost first, so that the next look can name a line. */
function outline({ definitions }: SourceText, tokens: number): LineRange[] {
  const TOKENS_PER_ENTRY = 40
  return definitions
    .toSorted((a, b) => a.indent - b.indent)
    .slice(0, tokens / 2 / TOKENS_PER_ENTRY)
    .map(({ line }) => ({ first: line, last: line }))
}

/** From a line outwards. */
function around(line: number, end: number): LineRange[] {
  const after = steps(line, Math.min(end, line + MOST_LINES_AROUND))
  const before = Array.from({ length: MOST_LINES_AROUND / STEP_LINES }, (_, step) => line - 1 - step * STEP_LINES)
    .filter((last) => last >= 1)
    .map((last) => ({ first: Math.max(1, last - STEP_LINES + 1), last }))
  return inTurns([after, before])
}

function steps(first: number, last: number): LineRange[] {
  return Array.from({ length: Math.ceil((last - first + 1) / STEP_LINES) }, (_, step) => ({
    first: first + step * STEP_LINES,
    last: Math.min(last, first + (step + 1) * STEP_LINES - 1),
  }))
}

/** The first of each list, then the second of each, and so on. */
function inTurns<T>(lists: T[][]): T[] {
  const longest = Math.max(0, ...lists.map(({ length }) => length))
  return Array.from({ length: longest }, (_, at) => lists.flatMap((list) => list.slice(at, at + 1))).flat()
}

/** The item that has had the fewest tokens goes next, so a long file cannot crowd out the other items. */
async function shareTokens(lists: Candidate[][], selection: Selection): Promise<Excerpt[]> {
  const queues = lists.map((candidates) => ({ candidates: candidates.flatMap(inSteps), spent: 0 }))
  for (;;) {
    const [queue] = queues.filter(({ candidates }) => candidates.length > 0).sort((a, b) => a.spent - b.spent)
    const candidate = queue?.candidates.shift()
    if (!queue || !candidate) return selection.excerpts()
    const before = selection.tokensLeft
    if (!(await selection.add(candidate))) queue.candidates = []
    queue.spent += before - selection.tokensLeft
  }
}

const inSteps = (candidate: Candidate): Candidate[] =>
  steps(candidate.first, candidate.last).map((range) => ({ ...candidate, ...range }))
