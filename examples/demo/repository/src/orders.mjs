import { readFileSync } from 'node:fs'

const archive = JSON.parse(readFileSync(new URL('archive.json', import.meta.url), 'utf8'))

/** The orders that the page lists, with its status filter. */
export function visibleOrders(orders, status) {
  return orders.filter((order) => !archive.hide.includes(order.status) && (!status || order.status === status))
}
