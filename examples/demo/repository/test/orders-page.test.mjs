import assert from 'node:assert/strict'
import { test } from 'node:test'
import { ordersPage } from '../src/orders-page.mjs'

test('the filter narrows the page', () => {
  const orders = [
    { number: 1042, customer: 'Birch Cafe', status: 'unpaid', total: 120 },
    { number: 1043, customer: 'North Books', status: 'paid', total: 48.5 },
  ]
  assert.deepEqual(ordersPage(orders, 'paid').rows, [[1043, 'North Books', 'paid', '48.50']])
})
