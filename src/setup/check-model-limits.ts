import { isSelfHosted, knownModel, type Price } from '../config/known-models.ts'
import type { Model } from '../model/client.ts'
import { worstCaseOf } from '../model/cost.ts'
import type { Provider } from '../model/providers.ts'
import { type Finding, fail, ok, unchecked, warn } from './finding.ts'
import { type Listed, servedWindow } from './model-listing.ts'

/** Rounding and small discounts are no mistake. */
const PRICE_TOLERANCE = 1.25

export const dollars = (usd: number): string => `$${Number(usd.toPrecision(2))}`

export function checkShutdown({ id, shutdown = '' }: Listed): Finding[] {
  if (Number.isNaN(Date.parse(shutdown))) return []
  return Date.parse(shutdown) <= Date.now()
    ? [fail(`${id} was shut down on ${shutdown}. Set model.name to a current model.`)]
    : [warn(`${id} will be shut down on ${shutdown}. Change model.name before then.`)]
}

export function checkPrice(provider: Provider, price: Price, listed: Listed | undefined): Finding {
  const { name } = provider
  const set = `$${price.input} in and $${price.output} out per million tokens`
  if (isSelfHosted(provider)) {
    return price.input + price.output === 0
      ? ok('model.price is 0, as suits a local model.')
      : warn(`Local calls count against the budget at ${set}. If they are free, leave model.price out.`)
  }
  const known = listed?.price ?? knownModel(name)?.price
  if (!known) return unchecked(`The price of ${name}, which is not known here. The budget counts ${set} (model.price).`)
  const isNear = (a: number, b: number) => Math.max(a, b) <= Math.min(a, b) * PRICE_TOLERANCE
  if (isNear(price.input, known.input) && isNear(price.output, known.output)) return ok(`model.price is right: ${set}.`)
  const remedy = `Unless you pay that, set model.price to { input: ${known.input}, output: ${known.output} }.`
  return warn(`The budget counts ${set}, which is not the list price of ${name}. ${remedy}`)
}

export function checkBudget(provider: Provider, price: Price, dailyUsd: number): Finding {
  const usd = worstCaseOf(provider.maxInputTokens, provider.maxOutputTokens, price, provider)
  const text = `The largest call costs up to ${dollars(usd)}`
  return usd > dailyUsd
    ? fail(`${text}, more than a day's $${dailyUsd}. Raise budget.dailyUsd, or lower model.maxInputTokens.`)
    : ok(`${text}, within a day's $${dailyUsd}.`)
}

export async function checkWindow(model: Model, listed: Listed | undefined): Promise<Finding> {
  const { name, maxInputTokens, maxOutputTokens, hasListedWindows, enlargeWindow } = model.provider
  const needed = maxInputTokens + maxOutputTokens
  const limits = `model.maxInputTokens and model.maxOutputTokens come to ${needed} tokens`
  const window = (await servedWindow(model, listed)) ?? (hasListedWindows ? knownModel(name)?.window : undefined)
  if (!window) return unchecked(`The model's window, which its server does not tell: ${limits}, and must fit it.`)
  if (needed <= window) return ok(`${limits}, within the model's window of ${window}.`)
  const otherwise = listed?.isLlamaCpp ? `Start llama-server with --ctx-size ${needed}` : 'Use a larger model'
  const enlarge = enlargeWindow?.(needed) ?? otherwise
  return fail(`${limits}, but the model's window is ${window}. ${enlarge}, or lower those limits.`)
}
