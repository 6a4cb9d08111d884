// All pages share one path, so links work behind any prefix, with or without its last slash.
import type { Source } from './source.ts'

export const PERIODS = [7, 30, 90] as const
export const DEFAULT_DAYS = 30

export type LinkQuery = Record<string, string | number | undefined>

/** The chosen period goes along with every link and form, so that it is still chosen on the way back. */
export const keptDays = ({ period }: Source) => (period.days === DEFAULT_DAYS ? undefined : period.days)

export function link(source: Source, query: LinkQuery): string {
  const search = new URLSearchParams()
  for (const [name, value] of Object.entries({ days: keptDays(source), ...query })) {
    if (value !== undefined) search.set(name, String(value))
  }
  return `?${search}`
}

export const issueLinks = (source: Source, key: string) => ({
  key,
  href: link(source, { issue: key }),
  youtrack: `${source.config.youtrack.url}/issue/${encodeURIComponent(key)}`,
})
