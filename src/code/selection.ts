import { clipLine, estimateTokens } from './budget.ts'
import type { CodeFile } from './snapshot.ts'
import type { LineRange, SourceText } from './source-text.ts'
import type { Excerpt } from './types.ts'

/** Lines that are worth showing. */
export interface Candidate extends LineRange {
  file: CodeFile
  text: SourceText
}

/** What the prompt puts around an excerpt, beside its path. */
const FRAME_TOKENS = 16

/** The lines chosen so far from one repository, within a number of tokens. */
export class Selection {
  #tokensLeft: number
  readonly #shown: Excerpt[]
  /** By path, in the order of first choice. The values are the masked lines by their numbers. */
  readonly #chosen = new Map<string, Map<number, string>>()

  constructor(tokens: number, shown: Excerpt[] = []) {
    this.#tokensLeft = tokens
    this.#shown = shown
  }

  get tokensLeft(): number {
    return this.#tokensLeft
  }

  has({ path }: CodeFile): boolean {
    return !!this.#chosen.get(path)?.size
  }

  /** Adds the lines that are new, in order, as long as `reserve` tokens are left. Returns whether all fitted. */
  async addAll(candidates: Candidate[], reserve = 0): Promise<boolean> {
    for (const candidate of candidates) if (!(await this.#add(candidate, reserve))) return false
    return true
  }

  async #add({ file, text, first, last }: Candidate, reserve: number): Promise<boolean> {
    const lines = await text.maskedLines()
    const chosen = this.#chosen.get(file.path) ?? new Map<number, string>()
    this.#chosen.set(file.path, chosen)
    const shown = this.#shown.filter(({ path }) => path === file.path)
    for (let number = first; number <= last; number += 1) {
      if (chosen.has(number) || shown.some(({ firstLine, lastLine }) => firstLine <= number && number <= lastLine))
        continue
      const line = lines[number - 1] ?? ''
      const startsExcerpt = !chosen.has(number - 1) && !chosen.has(number + 1)
      if (startsExcerpt && !line.trim()) continue
      const tokens =
        estimateTokens(`\n${clipLine(line)}`) + (startsExcerpt ? FRAME_TOKENS + estimateTokens(file.path) : 0)
      if (this.#tokensLeft - tokens < reserve) return false
      this.#tokensLeft -= tokens
      chosen.set(number, line)
    }
    return true
  }

  /** Neighbouring lines form one excerpt. */
  excerpts(): Excerpt[] {
    const excerpts: Excerpt[] = []
    for (const [path, chosen] of this.#chosen) {
      for (const [number, line] of [...chosen].sort(([a], [b]) => a - b)) {
        const last = excerpts.at(-1)
        if (last?.path === path && last.lastLine === number - 1) {
          last.lastLine = number
          last.text += `\n${line}`
        } else excerpts.push({ path, firstLine: number, lastLine: number, text: line })
      }
    }
    return excerpts
  }
}
