import { Fault } from '../../lib/errors.ts'
import { sourceIds } from '../../triage/index.ts'
import { tidyText } from '../../youtrack/to-issue.ts'
import { renderData } from '../as-data.ts'
import { type ContextSource, textsOf } from './source.ts'

const MOST_READ = 5
/** An article's address holds its id too. */
const ARTICLE_ID = /(?<![\p{L}\p{N}_])\p{L}[\p{L}\p{N}_]{0,63}-A-\d{1,12}\b/giu

/** The knowledge-base articles that the text names. */
export const namedArticles: ContextSource = async (conversation, { youtrack }) => {
  const project = conversation.issue.project.key
  const named = textsOf(conversation).flatMap((text) => text.match(ARTICLE_ID) ?? [])
  const ids = [...new Set(named.map((id) => id.toUpperCase()))]
  const read = await Promise.all(
    ids.slice(0, MOST_READ).map((id) =>
      youtrack.article(id, project).catch((error): undefined => {
        if (!(error instanceof Fault)) throw error
      }),
    ),
  )
  const articles = read.flatMap((article) => (article ? { ...article, text: tidyText(article.text) } : []))
  return {
    items: articles.map((article) => ({
      name: article.id,
      text: renderData('article', article),
      sources: [{ id: sourceIds.article(article.id), text: `${article.title}\n${article.text}` }],
    })),
    unread: [
      ...ids.filter((_, at) => !read[at]),
      ...articles
        .filter(({ attachmentNames }) => attachmentNames.length > 0)
        .map(({ id, attachmentNames }) => `${id} (📎 ${attachmentNames.length})`),
    ],
    leftOut: read.filter((article) => article === null).length,
  }
}
