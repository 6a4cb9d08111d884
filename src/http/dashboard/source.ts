import type { Config } from '../../config/schema.ts'
import type { Period } from '../../store/reports/figures.ts'
import type { Reports } from '../../store/reports/index.ts'
import type { Store } from '../../store/store.ts'

/** What one request's page is made from. */
export interface Source {
  config: Config
  store: Store
  reports: Reports
  now: number
  period: Period
}

/** A row of the report with this name. */
export type RowOf<Name extends keyof Reports> =
  Awaited<ReturnType<Reports[Name]>> extends (infer Row)[] | { rows: (infer Row)[] } ? Row : never
