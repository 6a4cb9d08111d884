// The tests' helpers are .ts files with no annotations, so Node 20 only has to be told that they are modules.
import { register } from 'node:module'

const HOOK = `export const load = (url, context, next) =>
  next(url, url.endsWith('.ts') ? { ...context, format: 'module' } : context)`
register(`data:text/javascript,${encodeURIComponent(HOOK)}`)

export const points = await import('../../support/points.ts')
/** More bytes than `model.maxInputTokens`, so that the tokens have to be counted. */
export const LONG_TEXT = `${points.DESCRIPTION}\n`.repeat(600)
export const { freePort } = await import('../../support/free-port.ts')
export const loadPostgres = () => import('../../support/postgres.ts')
