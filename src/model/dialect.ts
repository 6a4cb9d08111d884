// A profile cannot know every server behind `compatible` or a gateway. A server that refuses a field says which,
// so the request is changed, and so is each later one.
import { Refused } from './api-faults.ts'
import type { Provider } from './providers.ts'
import type { ChatRequest } from './request.ts'

const UNSUPPORTED =
  /unsupported|not support|unknown|unrecogni[sz]ed|unexpected|unavailable|not (permitted|allowed)|instead|must be/i
/** A value that is out of range is no reason to drop its field. */
const OUT_OF_RANGE = /too large|(less|greater) than|at (most|least)|between/i

export function createDialect({ outputLimitField, showsSchema }: Provider) {
  const otherLimitField = outputLimitField === 'max_tokens' ? 'max_completion_tokens' : 'max_tokens'
  const refused = new Set<string>()

  return {
    /** The request without what this server has refused. */
    adapt(request: ChatRequest): ChatRequest {
      const adapted = { ...request }
      if (refused.has(outputLimitField)) adapted[otherLimitField] = request[outputLimitField]
      for (const field of refused) delete adapted[field]
      return adapted
    },

    /** Whether `error` refuses a field of `sent` that `adapt` will now replace or leave out. */
    learnFrom(error: unknown, sent: ChatRequest): boolean {
      if (!(error instanceof Refused) || !UNSUPPORTED.test(error.reason) || OUT_OF_RANGE.test(error.reason))
        return false
      // Without `response_format`, the model knows the schema only if the prompt carries it.
      const dispensable = showsSchema ? [outputLimitField] : [outputLimitField, 'response_format']
      const reason = error.reason.replace('json_schema', 'response_format')
      const field = dispensable.find((name) => sent[name] !== undefined && reason.includes(name))
      if (field) refused.add(field)
      return field !== undefined
    },
  }
}
