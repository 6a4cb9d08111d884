import MiniSearch from 'minisearch'
import type { SandboxIssue } from './entities.ts'

type Text = Pick<SandboxIssue, 'id' | 'summary' | 'description'>

const SUMMARY_WEIGHT = 3
/** A word that this share of the issues holds says nothing about any of them. A small tracker has no such words. */
const COMMON_SHARE = 0.1
const COMMON_FROM = 20

const wordsIn = (text: string | null): string[] => text?.toLowerCase().match(/[\p{L}\p{N}]{2,}/gu) ?? []
const distinctWords = ({ summary, description }: Text) => new Set([...wordsIn(summary), ...wordsIn(description)])

/** Stands in for `looks like:`. It gives the ids of the issues that share words with one, the most alike first. */
export function createSimilarSearch(issues: Map<string, SandboxIssue>) {
  const index = new MiniSearch<Text>({ fields: ['summary', 'description'], tokenize: wordsIn })
  const indexed = new Map<string, Text>()
  const issuesWithWord = new Map<string, number>()

  function count(text: Text, change: number): void {
    for (const word of distinctWords(text)) issuesWithWord.set(word, (issuesWithWord.get(word) ?? 0) + change)
  }

  /** Tests change issues directly too, so a change is found by comparing. */
  function updateIndex(): void {
    for (const { id, summary, description } of issues.values()) {
      const before = indexed.get(id)
      if (before?.summary === summary && before.description === description) continue
      if (before) {
        index.remove(before)
        count(before, -1)
      }
      const text = { id, summary, description }
      index.add(text)
      count(text, 1)
      indexed.set(id, text)
    }
  }

  return (issue: SandboxIssue): string[] => {
    updateIndex()
    const common = Math.max(COMMON_FROM, issues.size * COMMON_SHARE)
    const words = [...distinctWords(issue)].filter((word) => (issuesWithWord.get(word) ?? 0) <= common)
    const inSummary = new Set(wordsIn(issue.summary))
    const hits = index.search(words.join(' '), {
      boost: { summary: SUMMARY_WEIGHT },
      boostTerm: (word) => (inSummary.has(word) ? SUMMARY_WEIGHT : 1),
    })
    // MiniSearch multiplies a score by the number of words that matched, which would put long issues first.
    const score = (hit: (typeof hits)[number]) => hit.score / hit.queryTerms.length
    return hits.sort((a, b) => score(b) - score(a)).map(({ id }) => id)
  }
}
