import type { Content } from '../../attachments/read.ts'
import type { Image } from '../../model/prompt.ts'
import type { DecisionStore } from '../../store/decisions.ts'
import type { SubjectStore } from '../../store/subjects.ts'
import { type Attachment, bodyOf, type Conversation, type Source } from '../../triage/index.ts'
import type { YouTrack } from '../../youtrack/client.ts'
import type { OtherIssue, SharedDecision } from '../other-issue.ts'

/** One thing that the model is shown beside the issue. */
export interface ContextItem {
  /** What it is called if it does not fit. */
  name: string
  /** As it stands in the prompt. */
  text?: string
  images?: Image[]
  /** If it does not fit, there is no call. */
  required?: boolean
  /** So that what the model repeats of it can be taken back if it is restricted later. */
  sources: Source[]
  /** For an image, whose words cannot be compared with the model's: it counts as a source of all of them. */
  imageSource?: string
  /** The issue that it shows, which this one may duplicate. */
  issue?: OtherIssue
  decisions?: SharedDecision[]
}

export interface Context {
  items: ContextItem[]
  unread: string[]
  /** How many of the issues and articles that the text names are restricted or in another project. */
  leftOut: number
}

export interface SourceTools {
  youtrack: YouTrack
  /** These two are absent where there is no database. */
  decisions?: Pick<DecisionStore, 'latest' | 'search'> | undefined
  subjects?: Pick<SubjectStore, 'search' | 'withKeywords'> | undefined
  maxInputTokens: number
  readFile: (file: Attachment) => Promise<Content>
  /** Each issue is read once, however many sources want it. It fails with no error: the issue is then `undefined`. */
  readOtherIssue: (key: string) => Promise<OtherIssue | null | undefined>
  /** Whether a file that YouTrack fails to send is given up on, so that it blocks the issue no longer. */
  isLastTry: boolean
}

/** A kind of context. Add a new one to the list in `index.ts`. */
export type ContextSource = (conversation: Conversation, tools: SourceTools) => Promise<Partial<Context>>

/** All that people wrote on the issue. */
export const textsOf = ({ issue, remarks }: Conversation): string[] => [
  bodyOf(issue),
  ...remarks.map(({ text }) => text),
]
