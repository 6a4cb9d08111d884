import { LRUCache } from 'lru-cache'
import pMap from 'p-map'
import { Fault } from '../lib/errors.ts'
import { type Account, sameLogin } from '../triage/index.ts'
import { type Http, unlessMissing } from './http.ts'
import { USER_FIELDS, UserJson } from './schemas.ts'

/** So that someone who is banned or renamed is soon known as such, without a request per member and issue. */
const REMEMBER_MS = 60_000
const AT_ONCE = 8

/** Logins can change, so the bot and the team are followed by their ids. */
export function createAccounts(http: Http) {
  const read = (idOrLogin: string) =>
    http.call('GET', `users/${encodeURIComponent(idOrLogin)}`, UserJson, { fields: USER_FIELDS })
  let own: Promise<Account> | undefined

  async function readOwn(): Promise<Account> {
    const account = await read('me')
    if (account.guest) throw new Fault('youtrack', 'YouTrack takes the bot for a guest. Check YOUTRACK_TOKEN.')
    return account
  }

  function ownAccount(): Promise<Account> {
    own ??= readOwn().catch((error) => {
      own = undefined
      throw error
    })
    return own
  }

  const byLogin = new LRUCache<string, { account: Account | undefined }>({
    max: 10_000,
    ttl: REMEMBER_MS,
    ignoreFetchAbort: true,
    noDeleteOnStaleGet: true,
    async fetchMethod(login, last) {
      try {
        const account = await read(last?.account?.id ?? login).catch(unlessMissing)
        const isRenamed = account && !sameLogin(account.login, login)
        return { account: isRenamed ? { ...account, formerLogin: login } : account }
      } catch (error) {
        // The bot may lack the right to read users. What an issue shows of them is then all that is known.
        if (error instanceof Fault) return last ?? { account: undefined }
        throw error
      }
    },
  })

  return {
    /** The login that the token belongs to, as last seen. */
    me: async (): Promise<string> => (await ownAccount()).login,

    /** Learns of a new login of the bot's from the accounts that an issue shows. */
    async noteLogins(seen: Account[]): Promise<void> {
      const known = await own?.catch(() => undefined)
      const current = seen.find(({ id }) => id === known?.id)
      if (current) own = Promise.resolve(current)
    },

    /** The accounts that the config names by these logins, as far as YouTrack tells. */
    async named(logins: string[]): Promise<Account[]> {
      // `users/me` is the bot, whoever has that login.
      const askable = logins.filter((login) => !sameLogin(login, 'me'))
      const found = await pMap(askable, (login) => byLogin.fetch(login), { concurrency: AT_ONCE })
      return found.flatMap((entry) => entry?.account ?? [])
    },
  }
}
