import { z } from 'zod'
import { type Http, unlessMissing } from './http.ts'

/** A readable id (DEMO-A-3) or a database id (177-3). Nothing else may become part of a path. */
const ARTICLE_ID = /^(?:[\p{L}\p{N}_]{1,64}-A|\d{1,12})-\d{1,12}$/iu
const ANCESTORS_PER_READ = 8
/** An article with more ancestors than these reads reach is taken as restricted. So is a cycle. */
const MOST_READS = 4

export interface Article {
  /** The readable id. */
  id: string
  title: string
  text: string
  attachmentNames: string[]
}

/** An absent visibility is taken as limited. */
const Visibility = z.object({ $type: z.string() }).nullish()
const isOpen = ({ visibility }: { visibility?: z.output<typeof Visibility> }) =>
  visibility?.$type === 'UnlimitedVisibility'

const Ancestry = z.object({
  id: z.string(),
  visibility: Visibility,
  /** Null at the top of the tree. Absent if it was not asked for, or is hidden from the bot. */
  get parentArticle() {
    return Ancestry.nullish()
  },
})
type Ancestry = z.output<typeof Ancestry>

const ancestryFields = (levels: number): string =>
  levels === 0 ? 'id,visibility($type)' : `id,visibility($type),parentArticle(${ancestryFields(levels - 1)})`

const ANCESTRY_FIELDS = ancestryFields(ANCESTORS_PER_READ)
const ARTICLE_FIELDS = `idReadable,summary,content,project(shortName),attachments(name,removed,draft,comment(id),visibility($type)),${ANCESTRY_FIELDS}`
const ArticleJson = Ancestry.extend({
  idReadable: z.string(),
  summary: z.string().nullish(),
  content: z.string().nullish(),
  project: z.object({ shortName: z.string().nullish() }).nullish(),
  attachments: z
    .array(
      z.object({
        name: z.string().nullish(),
        removed: z.boolean().nullish(),
        draft: z.boolean().nullish(),
        comment: z.unknown().optional(),
        visibility: Visibility,
      }),
    )
    .nullish(),
})

/**
 * Null for an article that not every reader of the project may see: one in another project, or one that is restricted
 * itself or through an ancestor. Undefined for one that is missing or hidden from the bot.
 */
export async function readArticle(http: Http, id: string, projectKey: string): Promise<Article | null | undefined> {
  const article = await get(http, id, ArticleJson, ARTICLE_FIELDS)
  if (!article) return undefined
  if (article.project?.shortName?.toUpperCase() !== projectKey.toUpperCase()) return null
  if (!(await isOpenToTheTop(http, article))) return null

  // The article's comments are not read, so neither are their files.
  const files = (article.attachments ?? []).filter(
    (file) => isOpen(file) && !file.removed && !file.draft && !file.comment,
  )
  return {
    id: article.idReadable,
    title: article.summary ?? '',
    text: article.content ?? '',
    attachmentNames: files.flatMap(({ name }) => name ?? []),
  }
}

async function get<Value>(http: Http, id: string, schema: z.ZodType<Value>, fields: string) {
  if (!ARTICLE_ID.test(id)) return undefined
  return http.call('GET', `articles/${encodeURIComponent(id)}`, schema, { fields }).catch(unlessMissing)
}

/** A child may read as unlimited while it inherits a restriction, so each ancestor is checked. */
async function isOpenToTheTop(http: Http, article: Ancestry, reads = 1): Promise<boolean> {
  let highest = article
  while (isOpen(highest) && highest.parentArticle) highest = highest.parentArticle
  if (!isOpen(highest)) return false
  if (highest.parentArticle === null) return true
  const isParentHidden = highest === article
  if (isParentHidden || reads === MOST_READS) return false
  const rest = await get(http, highest.id, Ancestry, ANCESTRY_FIELDS)
  return rest !== undefined && isOpenToTheTop(http, rest, reads + 1)
}
