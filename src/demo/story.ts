import { parse } from 'yaml'
import { packageFile, readText } from '../lib/files.ts'
import type { ModelCall } from './sandbox/model.ts'

export interface Story {
  project: string
  members: object
  issue: { summary: string; description: string; screenshots: string[] }
  verify: string
  /** What each person answers, when the questions are the scripted ones. */
  typed: Record<string, string>
  replies: Record<string, object>
}

export const demoFile = (name: string): string => packageFile(`examples/demo/${name}`)

export const readStory = (): Story => parse(readText(demoFile('story.yaml')))

/** The scripted model: a reply for each prompt, and two for triage. */
export function scriptedReply({ replies, typed }: Story, { body, text }: ModelCall): object | undefined {
  const prompt = body.response_format?.json_schema?.name ?? ''
  if (prompt !== 'triage') return replies[prompt]
  return text.includes(`>${typed.ann}<`) ? replies.settled : replies.unclear
}
