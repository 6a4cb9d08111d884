import { LRUCache } from 'lru-cache'
import { z } from 'zod'
import type { IssueHead } from '../triage/index.ts'
import { type Http, unlessMissing } from './http.ts'
import { segment } from './ids.ts'
import { Entity, TAG_FIELDS, Tag } from './schemas.ts'

export const STATUS_TAGS = ['waiting', 'blocked', 'ready', 'failed'].map((status) => `triage: ${status}`)
/** An admin may replace a tag, or share one after the bot has made its own. */
const REMEMBER_MS = 10 * 60_000

const isNamed = (tag: { name: string }, name: string) => tag.name.toLowerCase() === name

export function createTags(http: Http) {
  /** The query is only a filter, and names are unique only per owner. Someone else's tag is a shared one. */
  async function find(name: string, bot: string): Promise<string | undefined> {
    const Owned = Tag.extend({ owner: z.object({ login: z.string().nullish() }).nullish() })
    const tags = await http.all('tags', z.array(Owned), { query: 'triage', fields: `${TAG_FIELDS},owner(login)` })
    const named = tags.filter((tag) => isNamed(tag, name))
    return (named.find(({ owner }) => owner?.login !== bot) ?? named[0])?.id
  }

  const ids = new LRUCache<string, string, string>({
    max: STATUS_TAGS.length,
    ttl: REMEMBER_MS,
    ignoreFetchAbort: true,
    fetchMethod: async (name, _stale, { context: bot }) =>
      (await find(name, bot)) ?? (await http.call('POST', 'tags', Entity, { fields: 'id' }, { name })).id,
  })

  async function attach(path: string, name: string, bot: string): Promise<void> {
    const id = await ids.forceFetch(name, { context: bot })
    await http.call('POST', path, z.unknown(), { fields: 'id' }, { id }).catch((error) => {
      ids.delete(name)
      throw error
    })
  }

  /** Leaves the issue with the tag of this status, if it has one, and with no other of ours. */
  async function show(issue: IssueHead, status: string, bot: string): Promise<void> {
    const path = `issues/${segment(issue.id)}/tags`
    const wanted = STATUS_TAGS.find((name) => name === `triage: ${status}`)
    const stale = issue.tags.filter((tag) => STATUS_TAGS.some((name) => name !== wanted && isNamed(tag, name)))
    for (const { id } of stale)
      await http.call('DELETE', `${path}/${segment(id)}`, z.unknown(), {}).catch(unlessMissing)
    if (wanted && !issue.tags.some((tag) => isNamed(tag, wanted))) await attach(path, wanted, bot)
  }

  return { find, show }
}
