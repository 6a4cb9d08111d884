import type { Image } from '../../model/prompt.ts'
import { type Content, MAX_TEXT_BYTES, MOST_IMAGES, nameNumbers, range, toContent } from '../content.ts'
import { openPdf } from './pdf-page.ts'

/** PDFium keeps each scan that it has decoded until its document is closed, and a process that grows on is ended. */
const STOP_AT_BYTES = 320 * 1024 * 1024

/** The text of every page, and an image of each page that has to be seen, while there is room for one. */
export async function readPdf(bytes: Buffer, options: { seesImages: boolean; deadlineMs: number }): Promise<Content> {
  // Stopping early keeps the pages that were read, which the deadline itself would lose.
  const stopAt = performance.now() + options.deadlineMs / 2
  const mustStop = () => performance.now() > stopAt || process.memoryUsage.rss() > STOP_AT_BYTES
  const pdf = openPdf(bytes)
  let text = ''
  const images: Image[] = []
  const shown: number[] = []
  const unread: number[] = []
  try {
    for (const number of range(1, pdf.pageCount)) {
      const page = number > 1 && mustStop() ? undefined : pdf.openPage(number)
      let isWhole = false
      if (page && text.length + page.text.length < MAX_TEXT_BYTES - 100) {
        if (page.text) text += `[page ${number}]\n${page.text}\n\n`
        isWhole = !page.mustBeSeen
        if (page.mustBeSeen && options.seesImages && images.length < MOST_IMAGES) {
          const { addIfRoom, readPixels } = await import('./image.ts')
          isWhole = addIfRoom(images, await readPixels(page.render()))
          if (isWhole) shown.push(number)
        }
      }
      page?.close()
      if (!isWhole) unread.push(number)
    }
  } finally {
    pdf.close()
  }
  return toContent({
    text: text.trimEnd(),
    images,
    imagesFrom: nameNumbers('page', shown),
    unread: [nameNumbers('page', unread), nameNumbers('attachment', range(1, pdf.embeddedFileCount))],
  })
}
