import pMap from 'p-map'
import { createFileReader } from '../../attachments/read.ts'
import { Fault } from '../../lib/errors.ts'
import { bodyOf, type Conversation } from '../../triage/index.ts'
import type { YouTrack } from '../../youtrack/client.ts'
import { type Material, NO_MATERIAL } from '../prompt.ts'

const AT_ONCE = 6
const MOST_MENTIONED = 10
const KEY = /(?<![\p{L}\p{N}_])\p{L}[\p{L}\p{N}_]{0,63}-\d{1,12}\b/gu
const EMBED = /!\[[^\]\n]{0,500}\]\(\s*<?([^)>\n"]{1,500})/g
const CODE = /```.*?```|`[^`\n]*`/gs

export type Gathered = Material & { leftOut: number }
/** On a `lastTry`, what YouTrack fails to send is named as unread, so that one broken file blocks nothing for good. */
export type ReadContext = (conversation: Conversation, lastTry?: boolean) => Promise<Gathered>

const textsOf = ({ issue, remarks }: Conversation) => [bodyOf(issue), ...remarks.map(({ text }) => text)]

/** The project's own keys in any letter case, then what looks like another project's. Some of those are UTF-8. */
function mentionedKeys(conversation: Conversation): { own: string[]; other: string[] } {
  const { key, project, parent } = conversation.issue
  const words = textsOf(conversation).flatMap((text) => text.match(KEY) ?? [])
  const isOwn = (word: string) => word.toUpperCase().startsWith(`${project.key.toUpperCase()}-`)
  const known = [key, parent?.key].map((each) => each?.toUpperCase())
  const distinct = (keys: string[]) =>
    [...new Set(keys.map((each) => each.toUpperCase()))].filter((each) => !known.includes(each))
  return {
    own: distinct(words.filter(isOwn)),
    other: distinct(words.filter((word) => !isOwn(word) && word === word.toUpperCase())),
  }
}

/** Pictures that the text shows but the issue does not hold, such as those on another host. They are never fetched. */
function missingEmbeds(conversation: Conversation): string[] {
  const held = new Set(
    conversation.files.flatMap(({ name }) => [name, encodeURI(name.toWellFormed()), name.replaceAll(' ', '%20')]),
  )
  const targets = textsOf(conversation).flatMap((text) =>
    [...text.replace(CODE, '').matchAll(EMBED)].map(([, target = '']) => target.trim()),
  )
  return targets.filter((target) => !held.has(target)).map((target) => target.replace(/[?#;].*/, ''))
}

/** All that can be said of the material of an issue that is in no tracker. */
export const draftMaterial = (conversation: Conversation): Material => ({
  ...NO_MATERIAL,
  unread: [...new Set(missingEmbeds(conversation))],
})

/** Fetches an issue's files, and the issues that it refers to, one hop away. */
export function createContextReader({
  youtrack,
  seesImages,
}: {
  youtrack: YouTrack
  seesImages: boolean
}): ReadContext {
  const readFile = createFileReader(youtrack.download, seesImages)
  return async (conversation, lastTry) => {
    const orNothing = (error: unknown): undefined => {
      if (!(lastTry && error instanceof Fault)) throw error
    }
    const { issue } = conversation
    const { own, other } = mentionedKeys(conversation)
    const keys = [...own, ...other]
    const [files, mentioned] = await Promise.all([
      pMap(conversation.files, async (file) => ({ name: file.name, ...(await readFile(file).catch(orNothing)) }), {
        concurrency: AT_ONCE,
      }),
      pMap(keys.slice(0, MOST_MENTIONED), (key) => youtrack.related(key, issue.project.key).catch(orNothing), {
        concurrency: AT_ONCE,
      }),
    ])
    const unreadFiles = files.filter(({ images, text }) => !images && !text).map(({ name }) => name)
    return {
      related: [
        ...(issue.parent ? [{ ...issue.parent, relation: 'parent' as const }] : []),
        // An id from before a move may be this issue's own.
        ...mentioned.flatMap((one) => (one && one.key !== issue.key ? { ...one, relation: 'mentioned' as const } : [])),
      ],
      documents: files.flatMap(({ name, text }) => (text ? { name, text } : [])),
      pictures: files.flatMap(({ name, images }) => (images ? { name, images } : [])),
      unread: [
        ...new Set([
          ...unreadFiles,
          ...missingEmbeds(conversation),
          ...own.filter((_, at) => mentioned[at] === undefined),
        ]),
      ],
      leftOut: mentioned.filter((one) => one === null).length,
    }
  }
}
