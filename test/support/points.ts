// A model-written issue, and the points in it that the scripted model can raise.
export const SUMMARY = 'Remind customers about unpaid orders'
export const DESCRIPTION =
  'Customers should get a reminder when an order stays unpaid. Send it through the usual channel. ' +
  'Regulars deserve a softer tone. Stop after a while.'

const point = (fields) => ({ recommended: 1, risk: 60, independent: true, ...fields })

export const CHANNEL = point({
  addressee: 'olga',
  quote: 'the usual channel',
  question: 'Каким способом отправлять покупателю напоминание об оплате заказа?',
  options: ['Письмом: уже настроено и ничего не стоит', 'Сообщением на телефон: читают быстрее, но оно платное'],
})
export const REGULARS = point({
  addressee: 'olga',
  quote: 'Regulars',
  question: 'Кого мы считаем постоянными покупателями для мягкого текста?',
  options: ['Участников программы лояльности: список уже есть', 'Всех, кто покупал раньше: таких гораздо больше'],
})
export const ENDING = point({
  addressee: 'olga',
  quote: 'Stop after a while',
  question: 'Что происходит с заказом после последнего напоминания?',
  options: ['Он отменяется: товар возвращается на склад', 'Он остаётся открытым: товар по-прежнему в резерве'],
})
export const FEES = point({
  addressee: 'pedro',
  quote: 'stays unpaid',
  question: '¿Debe el recordatorio incluir un recargo por el retraso en el pago?',
  options: ['Sin recargo: el importe no cambia', 'Con recargo: hay que emitir una factura nueva'],
})
export const DELAY = point({
  addressee: 'ann',
  quote: 'stays unpaid',
  question: 'How long should an order stay unpaid before the first reminder?',
  options: ['2 days: catches people who forgot', '7 days: leaves time for a bank transfer'],
})

export const CLEAR = {
  answers: [],
  goal: 'A customer with an unpaid order gets a reminder.',
  acceptance: ['An order left unpaid past the delay sends one reminder to its customer.'],
  feasible: true,
  obstacle: null,
  questions: [],
  agent: null,
}

export const MEMBERS = {
  ann: { role: 'analyst', language: 'en' },
  lee: { role: 'team lead', language: 'en' },
  olga: { role: 'product owner', language: 'ru' },
  pedro: { role: 'accountant', language: 'es' },
}
