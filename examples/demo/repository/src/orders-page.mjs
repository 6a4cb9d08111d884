import { visibleOrders } from './orders.mjs'

export const COLUMNS = ['Number', 'Customer', 'Status', 'Total']

export const cellsOf = (order) => [order.number, order.customer, order.status, order.total.toFixed(2)]

/** The table of the orders page. */
export const ordersPage = (orders, status) => ({ columns: COLUMNS, rows: visibleOrders(orders, status).map(cellsOf) })
