import pMap from 'p-map'
import type { Content } from '../../attachments/read.ts'
import { Fault } from '../../lib/errors.ts'
import { imageTokens } from '../../model/tokens.ts'
import { type Attachment, type Conversation, sourceIds } from '../../triage/index.ts'
import { asData, renderData } from '../as-data.ts'
import { type ContextItem, type ContextSource, textsOf } from './source.ts'

const AT_ONCE = 6
/** No model takes this much text, and holding more would only use memory. */
const MOST_CHARACTERS = 8_000_000
const EMBED = /!\[[^\]\n]{0,500}\]\(\s*<?([^)>\n"]{1,500})/g
const CODE = /```.*?```|`[^`\n]*`/gs

/** Pictures that the text shows but the issue does not hold, such as those on another host. They are never fetched. */
export function missingEmbeds(conversation: Conversation): string[] {
  const held = new Set(
    conversation.files.flatMap(({ name }) => [name, encodeURI(name.toWellFormed()), name.replaceAll(' ', '%20')]),
  )
  const targets = textsOf(conversation).flatMap((text) =>
    [...text.replace(CODE, '').matchAll(EMBED)].map(([, target = '']) => target.trim()),
  )
  return targets.filter((target) => !held.has(target)).map((target) => target.replace(/[?#;].*/, ''))
}

function itemsOf({ id, name }: Attachment, { text, images, imagesFrom }: Content): ContextItem[] {
  const items: ContextItem[] = []
  if (text) items.push({ name, text: renderData('file', { name, text }), sources: [{ id, text: `${name}\n${text}` }] })
  if (images) {
    const caption = imagesFrom ? `${name} (${imagesFrom})` : name
    items.push({
      name: caption,
      text: `<image>${asData(caption)}</image>`,
      images,
      // A screenshot is part of the issue, while a document's pictures take what room is left.
      required: !imagesFrom,
      sources: [{ id, text: name }],
      imageSource: sourceIds.image(id),
    })
  }
  return items
}

/** The files that people attached. */
export const attachedFiles: ContextSource = async (conversation, { readFile, isLastTry, maxInputTokens }) => {
  const held = { screenshotTokens: 0, pageTokens: 0, characters: 0 }

  /** Keeps no more in memory than a request could hold. */
  async function readWithinLimits(file: Attachment): Promise<Content> {
    // The screenshots alone are too many, so there will be no call.
    if (held.screenshotTokens > maxInputTokens) return {}
    const content = await readFile(file).catch((error): Content => {
      if (isLastTry && error instanceof Fault) return {}
      throw error
    })
    if (held.characters > MOST_CHARACTERS && content.text) return {}
    held.characters += content.text?.length ?? 0
    const { images = [], imagesFrom, ...rest } = content
    if (imagesFrom && held.pageTokens > maxInputTokens)
      return { ...rest, unread: [imagesFrom, rest.unread ?? []].flat().join(', ') }
    held[imagesFrom ? 'pageTokens' : 'screenshotTokens'] += images.reduce((sum, image) => sum + imageTokens(image), 0)
    return content
  }

  const read = await pMap(conversation.files, async (file) => ({ file, content: await readWithinLimits(file) }), {
    concurrency: AT_ONCE,
  })
  const unread = read.flatMap(({ file, content }) => {
    if (!content.text && !content.images) return file.name
    return content.unread ? `${file.name} (${content.unread})` : []
  })
  const items = read.flatMap(({ file, content }) => itemsOf(file, content))
  // Screenshots keep their order. Of the rest the shortest come first, so that as many as possible fit.
  const sizeOf = ({ required, images = [], text = '' }: ContextItem) =>
    required ? 0 : images.reduce((sum, { dataUrl }) => sum + dataUrl.length, text.length)
  return { items: items.sort((a, b) => sizeOf(a) - sizeOf(b)), unread: [...unread, ...missingEmbeds(conversation)] }
}
