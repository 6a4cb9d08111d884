export function visibleOrders(orders, status) {
  return status ? orders.filter((order) => order.status === status) : orders
}
