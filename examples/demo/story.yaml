# What `issue-triage demo` plays. All of it is model-written.
project: A web shop in plain JavaScript. Ann runs support, Olga owns the product, and Lee leads the developers.
members:
  ann: { role: support lead who uses the orders page, language: en }
  olga: { role: product owner who decides on money matters, language: ru }
states: { ready: Ready for agent, working: In Progress, review: To Verify }
verify: node --test

issue:
  summary: Export orders as CSV
  description: |-
    Support needs to export the orders from this page as CSV, with the same columns and the totals.
    ![](orders.png) ![](orders-filtered.png)
  screenshots: [orders.png, orders-filtered.png]

# With --keep, this one is left for you to answer.
secondIssue:
  summary: Search by customer
  description: Support should be able to find a customer's orders by typing the name.
  screenshots: []

# The rest is used only when the model is scripted.
typed:
  ann: just what I see
  olga: "1"

script:
  # The model asks to see this file until a request holds the line that its question rests on.
  look: { files: [src/archive.json], until: '["cancelled"]' }
  unclear:
    goal: Support can download orders as a CSV file.
    questions:
      - quote: export the orders from this page
        addressee: ann
        today: The page hides cancelled orders, even when its filter says "any".
        question: Should the file hold the cancelled orders too?
        options: ["No: the file matches the screen", "Yes: the file has orders that the page never shows"]
        recommended: 1
        risk: 55
        independent: true
      - quote: and the totals
        addressee: olga
        question: Какие суммы нужны в файле?
        options: ["Сумма каждого заказа: как на экране", "Ещё и общий итог: последней строкой файла"]
        recommended: 1
        risk: 40
        independent: true
  settled:
    answers:
      - {
          question: 1,
          status: answered,
          evidence: just what I see,
          decision: Cancelled orders are left out.,
          option: 1,
        }
    goal: Support can export the orders shown on the page as CSV.
    acceptance:
      - With the filter "unpaid", the file holds the header and orders 1042 and 1044.
      - The columns are Number, Customer, Status and Total, with no row of sums.
    files: [src/orders-page.mjs, src/orders.mjs]
    # Its risk is too low to trouble anyone, so it is stated as an assumption.
    questions:
      - addressee: ann
        question: What separates the cells?
        options: ["A comma: the usual CSV", "A semicolon: suits Excel in some countries"]
        recommended: 1
        risk: 14
        independent: true
    translations:
      - { id: "2", question: Which totals should the file hold?, text: "Each order's own total, as on the screen." }
    agent: coder
  secondUnclear:
    goal: Support can search the orders page by customer.
    questions:
      - quote: typing the name
        addressee: ann
        today: The page can be filtered by status only.
        question: How much of the name must be typed?
        options: ['Any part of it: "cafe" finds Birch Cafe', 'Its beginning: "cafe" finds nothing']
        recommended: 1
        risk: 35
        independent: true
  secondSettled:
    goal: Support can search the orders page by customer.
    acceptance: ['Searching for "Birch Cafe" lists order 1042 alone.']
    files: [src/orders.mjs]
    agent: coder

  # By the name of the prompt.
  work:
    plan:
      goal: Support can export the orders shown on the page as CSV.
      acceptance: ['With the filter "unpaid", the file holds the header and orders 1042 and 1044.']
      scope: ["src/**", "test/**"]
      outOfScope: []
      notToDo: []
      tasks:
        - title: Add exportOrders
          detail: Build the CSV from the table of the orders page, and quote each cell.
          expected_outcome: It returns a header and one line per order on the page.
      decisions: []
    files:
      read: []
      result: Added exportOrders, which writes the table of the orders page as CSV, and a test for it.
      files:
        - path: src/export-orders.mjs
          content: |
            import { ordersPage } from './orders-page.mjs'

            const quoted = (cell) => `"${String(cell).replaceAll('"', '""')}"`

            export function exportOrders(orders, status) {
              const { columns, rows } = ordersPage(orders, status)
              return [columns, ...rows].map((row) => row.map(quoted).join(',')).join('\n')
            }
        - path: test/export-orders.test.mjs
          content: |
            import assert from 'node:assert/strict'
            import { test } from 'node:test'
            import { exportOrders } from '../src/export-orders.mjs'

            test('the file holds what the page shows', () => {
              const orders = [
                { number: 1042, customer: 'Birch Cafe', status: 'unpaid', total: 120 },
                { number: 1047, customer: 'Moss Studio', status: 'cancelled', total: 15 },
              ]
              const lines = ['"Number","Customer","Status","Total"', '"1042","Birch Cafe","unpaid","120.00"']
              assert.equal(exportOrders(orders), lines.join('\n'))
            })
    review:
      summary: exportOrders writes the table of the orders page as CSV, so the file always matches the screen.
      checks:
        - { check: 1, verdict: met, why: The rows come from the page and its filter. }
        - { check: 2, verdict: met, why: The columns are the page's and no row is added. }
        - { check: 3, verdict: met, why: A test shows that a cancelled order is left out. }
        - { check: 4, verdict: met, why: Each row has its own total. }
