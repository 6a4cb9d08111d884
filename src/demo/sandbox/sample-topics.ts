// Model-written issues of a web shop, for the sample history.

const ask = (addressee: string, question: string, ...options: string[]) => ({
  quote: null,
  addressee,
  question,
  options,
  recommended: 1,
})

export type SamplePoint = ReturnType<typeof ask>

/** `minor` is a point that is assumed, and not asked. */
const topic = (summary: string, files: string[], minor: SamplePoint, ...points: SamplePoint[]) => ({
  summary,
  files,
  minor,
  points,
})

export const TOPICS = [
  topic(
    'Export the order list',
    ['src/orders/list.ts', 'src/export/csv.ts'],
    ask('ann', 'Should the file name hold the date?', 'Yes', 'No'),
    ask('olga', 'Какие заказы попадают в файл?', 'Отфильтрованные: как на экране', 'Все: файл будет большим'),
    ask('ann', 'Which format should the export have?', 'CSV: opens anywhere', 'XLSX: keeps dates and sums typed'),
  ),
  topic(
    'Refund part of an order',
    ['src/orders/order.ts', 'src/payments/refund.ts'],
    ask('ann', 'Is a reason for the refund required?', 'No, it is optional', 'Yes'),
    ask('pedro', '¿Se devuelven los gastos de envío?', 'No: solo los artículos', 'Sí: en proporción al importe'),
    ask('lee', 'Who may issue a partial refund?', 'Managers: slower, but checked', 'All of support: faster'),
  ),
  topic(
    'Remind about unpaid orders',
    ['src/orders/order.ts', 'src/mail/send.ts'],
    ask('ann', 'Should the reminder list the items?', 'Yes', 'No'),
    ask('olga', 'Как отправлять напоминание?', 'Письмом: уже настроено', 'По СМС: быстрее, но платно'),
    ask('ann', 'How soon is the first reminder sent?', 'After two days: still fresh', 'After a week: transfers clear'),
  ),
  topic(
    'Search by product code',
    ['src/catalogue/product.ts', 'src/catalogue/search.ts'],
    ask('ann', 'Do dashes in a code matter?', 'No', 'Yes'),
    ask('ann', 'Should part of a code find the product?', 'From its start: stays fast', 'Anywhere: needs a new index'),
  ),
  topic(
    'Archive old accounts',
    ['src/accounts/account.ts', 'src/jobs/nightly.ts'],
    ask('ann', 'At what hour should the job run?', 'With the nightly jobs', 'At noon'),
    ask('olga', 'Какой аккаунт считать старым?', 'Без входа два года: их мало', 'Без заказов год: это треть базы'),
    ask('lee', 'Can an archived account be restored?', 'Yes: its data is kept', 'No: its data is erased'),
  ),
  topic(
    'Show VAT on invoices',
    ['src/invoices/totals.ts', 'src/invoices/pdf.ts'],
    ask('ann', 'Does the rate stand before the amount?', 'Yes', 'No'),
    ask('pedro', '¿El IVA se redondea por línea?', 'Por línea: como en la cesta', 'Sobre el total: cambia céntimos'),
  ),
  topic(
    'Limit sign-in attempts',
    ['src/accounts/sign-in.ts', 'src/http/rate-limit.ts'],
    ask('ann', 'Should the message say how long to wait?', 'Yes', 'No'),
    ask('lee', 'Is the limit per account or per address?', 'Per account: stops guessing', 'Per address: no lock-outs'),
  ),
]

export const OVERTURNING_POINT = ask(
  'lee',
  'Does this apply to wholesale customers too?',
  'No: retail only',
  'Yes: to all',
)

/** By the cause of the block. */
export const BLOCKED = {
  infeasible: {
    summary: 'Build an iOS app',
    reason: 'Not feasible: nobody on the team, and no agent, works with Swift.',
  },
  done: { summary: 'Sort orders by date', reason: 'The code does this already, in src/orders/list.ts.' },
  'too-large': { summary: 'Redo the checkout', reason: 'It is three tasks: the cart, delivery and payment.' },
}

export const TOO_LONG = {
  summary: 'Import the old catalogue',
  reason: 'Its text and images need 84,200 tokens, and model.maxInputTokens is 60,000.',
}
