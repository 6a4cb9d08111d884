// The project's decisions: the latest, or those that match some words best.
import type { Page } from '../pages.ts'
import { counted, dateTime, number } from './format.ts'
import { issueLinks } from './links.ts'
import { PAGE_SIZE, type PageStart, pagerView } from './paging.ts'
import type { Source } from './source.ts'

export const MAX_SEARCH_CHARACTERS = 300

async function latest(source: Source, project: string | undefined, start: PageStart) {
  const listing = await source.reports.decisions(project, { ...start, limit: PAGE_SIZE })
  return {
    rows: listing.rows,
    found: listing.total > 0 ? `${number(listing.total)} in all, the latest first.` : 'Nothing has been decided yet.',
    pager: pagerView(source, listing, { list: 'decisions', project }),
  }
}

async function matching({ store }: Source, project: string | undefined, query: string) {
  const rows = await store.decisions.search({ query, project, limit: PAGE_SIZE })
  if (rows.length === 0) return { rows, found: 'No decision has any of these words.' }
  if (rows.length === PAGE_SIZE) return { rows, found: `The ${PAGE_SIZE} best matches. Add words to narrow them.` }
  return { rows, found: `${counted(rows.length, 'decision')} found, the best match first.` }
}

/** The page's form sends a field that was left empty as an empty text. */
export async function decisionsPage(
  source: Source,
  typed: { search: string | undefined; project: string | undefined },
  start: PageStart,
): Promise<Page> {
  const projects = await source.reports.projectsWithDecisions()
  const project = projects.find((key) => key.toUpperCase() === typed.project?.toUpperCase())
  const isUnknown = typed.project && !project
  const { search } = typed
  const { rows, ...about } = isUnknown
    ? { rows: [], found: `Nothing has been decided in the project ${typed.project}.` }
    : await (search ? matching(source, project, search) : latest(source, project, start))
  return {
    template: 'decisions',
    title: 'Decisions',
    view: {
      ...about,
      search,
      maxSearch: MAX_SEARCH_CHARACTERS,
      projects: projects.map((name) => ({ name, chosen: name === project })),
      rows: rows.map(({ issueKey, summary, question, text, decidedBy, decidedAt }) => ({
        ...issueLinks(source, issueKey),
        ...{ summary, question, text, decidedBy },
        at: dateTime(decidedAt),
      })),
    },
  }
}
