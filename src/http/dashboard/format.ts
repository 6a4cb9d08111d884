import ms from 'ms'

const numberFormat = (options: Intl.NumberFormatOptions) => new Intl.NumberFormat('en-US', options).format
const usdFormat = (options: Intl.NumberFormatOptions) =>
  numberFormat({ style: 'currency', currency: 'USD', ...options })
const cents = usdFormat({})
const twoDigits = usdFormat({ maximumSignificantDigits: 2 })
const wholePercent = numberFormat({ style: 'percent' })
const smallPercent = numberFormat({ style: 'percent', maximumSignificantDigits: 1 })
const MONTHS = ['Jan', 'Feb', 'Mar', 'Apr', 'May', 'Jun', 'Jul', 'Aug', 'Sep', 'Oct', 'Nov', 'Dec']
/** Far below the price of a token: what is left when a reserved amount is given back. */
const ROUNDING_USD = 1e-10

export const number = numberFormat({ maximumFractionDigits: 1 })

export const counted = (count: number, noun: string): string => `${number(count)} ${noun}${count === 1 ? '' : 's'}`

const listFormat = new Intl.ListFormat('en-GB')
export const listed = (parts: string[]): string => listFormat.format(parts)

/** Mustache can only repeat a section for a list, so a heading needs the list wrapped. */
export const some = <Item>(items: Item[]) => items.length > 0 && { items }

/** A call costs a fraction of a cent, which must not read as $0.00. */
export function dollars(usd: number): string {
  if (usd < ROUNDING_USD) return '$0'
  return usd < 0.0995 ? twoDigits(usd) : cents(usd)
}

export function percent(part: number, whole: number): string {
  if (whole === 0) return '–'
  return part / whole < 0.01 ? smallPercent(part / whole) : wholePercent(part / whole)
}

const UNITS = [
  { from: ms('2d'), size: ms('1d'), short: 'd', name: 'days' },
  { from: ms('1h'), size: ms('1h'), short: 'h', name: 'hours' },
  { from: ms('1m'), size: ms('1m'), short: 'min', name: 'minutes' },
  { from: ms('1s'), size: ms('1s'), short: 's', name: 'seconds' },
]
const MILLISECONDS = { size: 1, short: 'ms', name: 'milliseconds' }

export const unitFor = (duration: number) => UNITS.find(({ from }) => duration >= from) ?? MILLISECONDS

/** Never negative, though the tracker's clock may be ahead of ours. */
export function duration(span: number): string {
  const { size, short } = unitFor(span)
  const amount = Math.max(0, span) / size
  return `${number(amount < 10 ? amount : Math.round(amount))}\u00a0${short}`
}

export function date(at: number): string {
  const day = new Date(at)
  return `${day.getUTCDate()}\u00a0${MONTHS[day.getUTCMonth()]}`
}

export const dateTime = (at: number): string =>
  `${date(at)} ${new Date(at).getUTCFullYear()}, ${new Date(at).toISOString().slice(11, 16)}\u00a0UTC`
