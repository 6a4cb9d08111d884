import { parse } from 'yaml'
import { packageFile, readText } from '../lib/files.ts'

export interface StoryIssue {
  summary: string
  description: string
  screenshots: string[]
}

/** The contents of examples/demo/story.yaml. */
export interface Story {
  project: string
  members: object
  states: object
  verify: string
  issue: StoryIssue
  secondIssue: StoryIssue
  /** What each person answers, when the questions are the scripted ones. */
  typed: Record<string, string>
  script: {
    look: { files: string[]; until: string }
    unclear: object
    settled: object
    secondUnclear: object
    secondSettled: object
    work: Record<string, object>
  }
}

export const demoFile = (name: string): string => packageFile(`examples/demo/${name}`)

export const readStory = (): Story => parse(readText(demoFile('story.yaml')))
