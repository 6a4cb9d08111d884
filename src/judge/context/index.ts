import { createFileReader } from '../../attachments/read.ts'
import type { Codebase } from '../../code/index.ts'
import { Fault } from '../../lib/errors.ts'
import { type Conversation, isCodeWithheld, UNREAD } from '../../triage/index.ts'
import type { YouTrack } from '../../youtrack/client.ts'
import { type OtherIssue, readOtherIssue } from '../other-issue.ts'
import { namedArticles } from './articles.ts'
import { firstExcerpts, type ShownCode } from './code.ts'
import { publicFields } from './fields.ts'
import { attachedFiles, missingEmbeds } from './files.ts'
import { linkedIssues } from './links.ts'
import { earlierDecisions } from './memory.ts'
import { originalsWithKeywords, similarIssues } from './similar.ts'
import type { Context, ContextItem, ContextSource, SourceTools } from './source.ts'

/** They are fetched side by side. When room runs out, those that come first here are shown. */
const TRACKER_SOURCES: ContextSource[] = [
  publicFields,
  linkedIssues,
  namedArticles,
  attachedFiles,
  similarIssues,
  earlierDecisions,
]

/** All that the model may be shown beside the issue's own text. */
export interface Material extends Context {
  code: ShownCode | null
  /** Finds the issues that this one may duplicate, by the model's keywords for it. Absent where there is no tracker. */
  findOriginals?: ((keywords: string[]) => Promise<ContextItem[]>) | undefined
}

export interface ContextTools extends Pick<SourceTools, 'decisions' | 'subjects'> {
  /** Absent for an issue that is in no tracker. */
  youtrack?: YouTrack | undefined
  seesImages: boolean
  maxInputTokens?: number | undefined
  /** Opens the repositories of a project, by its key. It gives nothing for a project that has none. */
  openCode?: ((project: string) => Promise<Codebase | undefined>) | undefined
}

export type ReadContext = (conversation: Conversation, options?: { isLastTry?: boolean }) => Promise<Material>

export function createContextReader(tools: ContextTools): ReadContext {
  const { youtrack, decisions, subjects, maxInputTokens = Number.POSITIVE_INFINITY } = tools
  const readFile = youtrack && createFileReader(youtrack.download, tools.seesImages)

  function toolsFor(conversation: Conversation, isLastTry: boolean): SourceTools | undefined {
    if (!youtrack || !readFile) return undefined
    const readOtherIssue = otherIssueReader(youtrack, conversation)
    return { youtrack, decisions, subjects, maxInputTokens, readFile, isLastTry, readOtherIssue }
  }

  async function readCode(conversation: Conversation): Promise<Pick<Material, 'code' | 'unread'>> {
    const codebase = isCodeWithheld(conversation) ? undefined : await tools.openCode?.(conversation.issue.project.key)
    return {
      code: codebase?.commits.length ? await firstExcerpts(conversation, codebase) : null,
      unread: codebase?.unread.map(({ repository }) => UNREAD.repository + repository) ?? [],
    }
  }

  return async (conversation, { isLastTry = false } = {}) => {
    const sourceTools = toolsFor(conversation, isLastTry)
    const [parts, { code, unread }] = await Promise.all([
      readTracker(conversation, sourceTools),
      readCode(conversation),
    ])
    return {
      code,
      findOriginals: sourceTools && ((keywords) => originalsWithKeywords(conversation.issue, keywords, sourceTools)),
      items: withoutRepeats(parts.flatMap(({ items = [] }) => items)),
      unread: [...new Set([...unread, ...parts.flatMap((part) => part.unread ?? [])])],
      leftOut: parts.reduce((sum, { leftOut = 0 }) => sum + leftOut, 0),
    }
  }
}

async function readTracker(conversation: Conversation, tools: SourceTools | undefined): Promise<Partial<Context>[]> {
  if (!tools) return [{ unread: missingEmbeds(conversation) }]
  return Promise.all(TRACKER_SOURCES.map((source) => source(conversation, tools)))
}

function otherIssueReader(youtrack: YouTrack, { issue, settings }: Conversation): SourceTools['readOtherIssue'] {
  const reads = new Map<string, Promise<OtherIssue | null | undefined>>()
  const read = (key: string) =>
    readOtherIssue(youtrack, settings, key, issue.project.key).catch((error): undefined => {
      if (!(error instanceof Fault)) throw error
    })
  return (key) => {
    const reading = reads.get(key) ?? read(key)
    reads.set(key, reading)
    return reading
  }
}

/** One issue may be linked, similar and remembered at once. Two files may have one name, and both are kept. */
function withoutRepeats(items: ContextItem[]): ContextItem[] {
  const showsIssue = (item: ContextItem) => item.decisions !== undefined
  return items.filter(
    (item) => !showsIssue(item) || items.find((other) => showsIssue(other) && other.name === item.name) === item,
  )
}
