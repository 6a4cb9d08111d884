# What `issue-triage demo` plays. All of it is model-written.
project: A web shop in plain JavaScript. Ann runs support, Olga owns the product, and Lee leads the developers.
members:
  ann: { role: support lead who uses the orders page, language: en }
  olga: { role: product owner who decides on money matters, language: ru }
issue:
  summary: Export orders as CSV
  description: |-
    Support needs to export the orders from this page as CSV, with the same columns and the totals.
    ![](orders.png) ![](orders-filtered.png)
    Add exportOrders(orders, status) to src/orders.mjs.
  screenshots: [orders.png, orders-filtered.png]
verify: node --check src/orders.mjs

# The rest is used only when there is no OPENAI_API_KEY.
typed:
  ann: just what I see
  olga: "1"
replies:
  unclear:
    answers: []
    goal: Support can download orders as a CSV file.
    acceptance: []
    feasible: true
    questions:
      - quote: export the orders from this page
        addressee: ann
        question: Which orders should the file hold when a filter is on?
        options: ["Only the filtered ones: the file matches the screen", "All of them: the filter is ignored"]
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
      - { question: 1, status: answered, evidence: just what I see, decision: Only the filtered orders., option: 1 }
    goal: Support can export the orders shown on the page as CSV.
    acceptance:
      - With the filter "unpaid", the file holds the header and orders 1042 and 1044.
      - The columns are Number, Customer, Status and Total, with no row of sums.
    feasible: true
    questions: []
    agent: coder
  plan:
    goal: Support can export the orders shown on the page as CSV.
    acceptance: ['With the filter "unpaid", the file holds the header and orders 1042 and 1044.']
    scope: ["src/**"]
    outOfScope: []
    notToDo: []
    tasks:
      - title: Add exportOrders
        detail: Build the CSV from visibleOrders, and quote each cell.
        expected_outcome: It returns a header and one line per visible order.
    decisions: []
  files:
    read: []
    result: Added exportOrders, which writes the visible orders as CSV.
    files:
      - path: src/orders.mjs
        content: |
          export function visibleOrders(orders, status) {
            return status ? orders.filter((order) => order.status === status) : orders
          }

          export function exportOrders(orders, status) {
            const rows = visibleOrders(orders, status).map((order) => [order.number, order.customer, order.status, order.total])
            const quoted = (cell) => `"${String(cell).replaceAll('"', '""')}"`
            return [['Number', 'Customer', 'Status', 'Total'], ...rows].map((row) => row.map(quoted).join(',')).join('\n')
          }
