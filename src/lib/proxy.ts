// YouTrack, Vault and the alert channel are reached through axios, which reads the proxy variables itself. Asking
// the same two functions makes NO_PROXY mean the same for a client that is not axios. They ship without types.
// @ts-expect-error
import { getProxyForUrl } from 'axios/unsafe/helpers/proxyFromEnv.js'
// @ts-expect-error
import shouldBypassProxy from 'axios/unsafe/helpers/shouldBypassProxy.js'

/** The proxy that the environment names for `url`, or undefined to connect directly. */
export function proxyFor(url: string): string | undefined {
  return shouldBypassProxy(url) ? undefined : getProxyForUrl(url) || undefined
}
