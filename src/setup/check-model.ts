import sharp from 'sharp'
import { settingsFor } from '../app/settings.ts'
import type { Config } from '../config/schema.ts'
import { trialPrompt } from '../judge/index.ts'
import { Fault } from '../lib/errors.ts'
import { NoVision } from '../model/api-faults.ts'
import { type Model, requireCallable } from '../model/client.ts'
import type { Meter } from '../model/cost.ts'
import type { Prompt } from '../model/prompt.ts'
import { checkBudget, checkPrice, checkShutdown, checkWindow, dollars } from './check-model-limits.ts'
import { attempt, type Finding, fail, ok, remedyIn, unchecked, warn } from './finding.ts'
import { findModel, type Listed, listModels } from './model-listing.ts'

const TRIAL_ISSUE = { summary: 'Fix a typo', description: 'In README.md, change "teh" to "the".' }
const TRIAL_IMAGE = { width: 64, height: 64 }
const NAMES_SHOWN = 8

/** A missing config file or price, or a missing or refused key, is thrown, and is all there is to say. */
export async function checkModel(config: Config, model: Model): Promise<Finding[]> {
  model.requireKey()
  const { provider } = model
  const price = requireCallable(config.model)
  const listing = await listModels(model).catch((error) => {
    if (error instanceof Fault && error.status === 401) throw error
    return void remedyIn(error)
  })
  const listed = listing && findModel(listing, provider.name)
  return [
    checkName(provider.name, listing, listed),
    ...(listed ? checkShutdown(listed) : []),
    ...(await attempt(() => checkCall(config, model))),
    ...(await attempt(
      () => checkWindow(model, listed),
      () => unchecked("The model's window: its server did not tell."),
    )),
    checkPrice(provider, price, listed),
    checkBudget(provider, price, config.budget.dailyUsd),
  ]
}

/** Gateways serve names that they do not list, so the call decides. */
function checkName(name: string, listing: Listed[] | undefined, listed: Listed | undefined): Finding {
  if (!listing) return unchecked(`Whether the API lists ${name}: it gave no list of models.`)
  if (listed) return ok(`The API lists ${listed.id}.`)
  const names = listing.map(({ id }) => id)
  const shown = names.slice(0, NAMES_SHOWN).join(', ') + (names.length > NAMES_SHOWN ? ' and more' : '')
  return warn(`The API does not list ${name}. Check model.name; it lists ${shown || 'nothing'}.`)
}

/** The real prompt and schema on a one-line issue, since a server may take a simple schema and refuse ours. */
async function checkCall(config: Config, model: Model): Promise<Finding[]> {
  const prompt = trialPrompt(TRIAL_ISSUE, settingsFor(config))
  if (!(await model.fits(prompt))) return [fail('The instructions alone pass model.maxInputTokens. Raise it.')]
  if (!config.model.images) return [await trialCall(model, prompt), ok('model.images is false: images go unread.')]
  try {
    return [await trialCall(model, await withImage(prompt)), ok('The API accepts an image.')]
  } catch (error) {
    if (error instanceof NoVision) return [fail(error.message), ...(await attempt(() => trialCall(model, prompt)))]
    // Other servers refuse an image in other words. A call without one tells whether that was the cause.
    if (!(error instanceof Fault && [400, 404, 415, 422].includes(error.status ?? 0))) throw error
    return [await trialCall(model, prompt), fail(new NoVision().message)]
  }
}

async function withImage(prompt: Prompt<unknown>): Promise<Prompt<unknown>> {
  const png = await sharp({ create: { ...TRIAL_IMAGE, channels: 3, background: 'white' } })
    .png()
    .toBuffer()
  const image = { ...TRIAL_IMAGE, dataUrl: `data:image/png;base64,${png.toString('base64')}` }
  return { ...prompt, content: [image, ...prompt.content] }
}

async function trialCall(model: Model, prompt: Prompt<unknown>): Promise<Finding> {
  let usd = 0
  const meter: Meter = async () => (charge) => {
    usd += charge.usd
  }
  await model.ask(prompt, { meter })
  return ok(`A trial call gave a well-formed reply, for ${dollars(usd)}.`)
}
