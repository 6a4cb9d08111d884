// Model-written issues of a web shop, for the sample history.
import type { Point } from '../../triage/index.ts'

const ask = (addressee: string, question: string, ...options: string[]): Point => ({
  quote: null,
  addressee,
  question,
  options,
  recommended: 1,
})

/** `minor` is a point below the threshold. */
const topic = (summary: string, minor: string, ...points: Point[]) => ({ summary, minor, points })

export const TOPICS = [
  topic(
    'Export the order list',
    'Should the file name hold the date?',
    ask('olga', 'Какие заказы попадают в файл?', 'Отфильтрованные: как на экране', 'Все: файл будет большим'),
    ask('ann', 'Which format should the export have?', 'CSV: opens anywhere', 'XLSX: keeps dates and sums typed'),
  ),
  topic(
    'Refund part of an order',
    'Is a reason for the refund required?',
    ask('pedro', '¿Se devuelven los gastos de envío?', 'No: solo los artículos', 'Sí: en proporción al importe'),
    ask('lee', 'Who may issue a partial refund?', 'Managers: slower, but checked', 'All of support: faster'),
  ),
  topic(
    'Remind about unpaid orders',
    'Should the reminder list the items?',
    ask('olga', 'Как отправлять напоминание?', 'Письмом: уже настроено', 'По СМС: быстрее, но платно'),
    ask('ann', 'How soon is the first reminder sent?', 'After two days: still fresh', 'After a week: transfers clear'),
  ),
  topic(
    'Search by product code',
    'Do dashes in a code matter?',
    ask('ann', 'Should part of a code find the product?', 'From its start: stays fast', 'Anywhere: needs a new index'),
  ),
  topic(
    'Archive old accounts',
    'At what hour should the job run?',
    ask('olga', 'Какой аккаунт считать старым?', 'Без входа два года: их мало', 'Без заказов год: это треть базы'),
    ask('lee', 'Can an archived account be restored?', 'Yes: its data is kept', 'No: its data is erased'),
  ),
  topic(
    'Show VAT on invoices',
    'Does the rate stand before the amount?',
    ask('pedro', '¿El IVA se redondea por línea?', 'Por línea: como en la cesta', 'Sobre el total: cambia céntimos'),
  ),
  topic(
    'Limit sign-in attempts',
    'Should the message say how long to wait?',
    ask('lee', 'Is the limit per account or per address?', 'Per account: stops guessing', 'Per address: no lock-outs'),
  ),
]

export const OBSTACLES = [
  { summary: 'Accept bank transfers', reason: 'It needs a contract with the bank, which only a director can sign.' },
  { summary: 'Build an iOS app', reason: 'Nobody on the team, and no agent, works with Swift.' },
  { summary: 'Sync stock with the warehouse', reason: 'The warehouse system has no API that the team can reach.' },
]

export const TOO_LONG = {
  summary: 'Import the old catalogue',
  reason: 'Its text and images need 84,200 tokens, and model.maxInputTokens is 60,000.',
}
