import { isArchived } from './archive.mjs'

/** The orders that the page lists, with its status filter. */
export function visibleOrders(orders, status) {
  return orders.filter((order) => !isArchived(order) && (!status || order.status === status))
}
