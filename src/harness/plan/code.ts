import { type Checkout, openCheckout } from '../../code/index.ts'
import type { Config } from '../../config/schema.ts'
import { PLANS } from './folder.ts'

export interface CodeTools {
  redact: (text: string) => string
  /** Globs of files that no model may see. */
  exclude?: string[] | undefined
}

/** A checkout does not say which project it belongs to, so what any project excludes is excluded. */
export const excludedIn = ({ projects }: Config): string[] =>
  Object.values(projects).flatMap(({ repository }) => repository.flatMap(({ exclude }) => exclude))

/** The code of the checkout at `root`. Plans are left out: they match a request well, and are not code. */
export const openCode = (root: string, { redact, exclude = [] }: CodeTools): Promise<Checkout> =>
  openCheckout(root, { redact, exclude: [...exclude, PLANS] })
