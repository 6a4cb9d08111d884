import fc from 'fast-check'
import { describe, expect, test } from 'vitest'
import { isWrongLanguage } from '../../src/model/language.ts'

// Model-written: a question, two options and an obstacle.
const SAMPLES = {
  en: [
    'What should happen to a booking when the payment fails?',
    'Keep the seat for an hour: the guest can try again',
    'Release it at once: others can book it',
    'No one here has access to the warehouse hardware.',
  ],
  ru: [
    'Что делать с бронью, если оплата не прошла?',
    'Держать место ещё час: гость сможет повторить попытку',
    'Сразу освободить: его смогут занять другие',
    'Ни у кого в команде нет доступа к оборудованию склада.',
  ],
  es: [
    '¿Qué debe pasar con la reserva cuando falla el pago?',
    'Guardar el asiento una hora: el cliente puede volver a intentarlo',
    'Liberarlo enseguida: otros pueden reservarlo',
    'Nadie del equipo tiene acceso a los aparatos del almacén.',
  ],
  ko: [
    '결제에 실패하면 예약을 어떻게 처리해야 하나요?',
    '한 시간 동안 좌석 유지: 다시 시도할 수 있습니다',
    '즉시 해제: 다른 사람이 예약할 수 있습니다',
    '팀에 창고 장비에 접근할 수 있는 사람이 없습니다.',
  ],
  de: [
    'Was soll mit der Buchung passieren, wenn die Zahlung fehlschlägt?',
    'Den Platz eine Stunde halten: Der Gast kann es erneut versuchen',
    'Sofort freigeben: Andere können ihn buchen',
    'Niemand im Team hat Zugang zu den Geräten im Lager.',
  ],
  fr: [
    'Que devient la réservation quand le paiement échoue ?',
    'Garder la place une heure : le client peut réessayer',
    "La libérer aussitôt : d'autres peuvent la réserver",
    "Personne dans l'équipe n'a accès au matériel de l'entrepôt.",
  ],
  pt: [
    'O que deve acontecer com a reserva quando o pagamento falha?',
    'Manter o lugar por uma hora: o cliente pode tentar de novo',
    'Liberar na hora: outras pessoas podem reservar',
    'Ninguém da equipe tem acesso aos aparelhos do armazém.',
  ],
  uk: [
    'Що робити з бронюванням, якщо оплата не пройшла?',
    'Тримати місце ще годину: гість зможе спробувати знову',
    'Одразу звільнити: його зможуть зайняти інші',
    'Ніхто в команді не має доступу до обладнання складу.',
  ],
  pl: [
    'Co ma się stać z rezerwacją, gdy płatność się nie powiedzie?',
    'Trzymać miejsce przez godzinę: gość może spróbować ponownie',
    'Zwolnić od razu: inni mogą je zarezerwować',
    'Nikt w zespole nie ma dostępu do urządzeń w magazynie.',
  ],
  tr: [
    'Ödeme başarısız olursa rezervasyona ne olmalı?',
    'Koltuk bir saat tutulsun: misafir yeniden deneyebilir',
    'Hemen serbest bırakılsın: başkaları ayırtabilir',
    'Ekipte kimsenin depodaki cihazlara erişimi yok.',
  ],
  zh: [
    '支付失败时应该如何处理预订？',
    '保留座位一小时：客人可以重试',
    '立即释放：其他人可以预订',
    '团队里没有人能够使用仓库的设备。',
  ],
  ja: [
    '支払いに失敗した場合、予約はどうすればよいですか。',
    '席を一時間確保する：もう一度試せます',
    'すぐに解放する：ほかの人が予約できます',
    'チームには倉庫の機器を使える人がいません。',
  ],
}

const languages = Object.keys(SAMPLES)
const asked = (question, options = question) => [SAMPLES[question][0], ...SAMPLES[options].slice(1, 3)].join('\n')

async function acceptedAs(text) {
  const wrong = await Promise.all(languages.map((language) => isWrongLanguage(text, language)))
  return languages.filter((_, index) => !wrong[index])
}

describe.each(languages)('%s', (language) => {
  test('a question passes in its own language only', async () => {
    expect(await acceptedAs(asked(language))).toEqual([language])
  })

  test('an obstacle passes in its own language only', async () => {
    expect(await acceptedAs(SAMPLES[language][3])).toEqual([language])
  })

  test('a question and options in two languages pass in none', async () => {
    for (const other of languages.filter((code) => code !== language)) {
      expect(await acceptedAs(asked(language, other)), `options in ${other}`).toEqual([])
    }
  })
})

test.each([
  ['ru', 'Как вливать pull request в main?\nmerge commit\nsquash and merge\nrebase and fast forward'],
  ['ru', 'Нужен retry с exponential backoff или circuit breaker?\nretry: проще\ncircuit breaker: надёжнее'],
  ['ru', 'Где показать «Save all of the changes that you made»?\nВ Google Cloud Console\nВ Microsoft Teams'],
  ['uk', 'Який endpoint має повертати refresh token?\nPOST /auth/login\nPOST /auth/refresh'],
  ['es', '¿Usamos feature flags o un canary release?\nfeature flags\ncanary release\nblue green deployment'],
  ['es', '¿Qué texto va en el botón?\n"Save this for later"\n"Add it to the list"'],
  ['pt', 'Qual formato usar no export?\nCSV\nXLSX\nJSON Lines'],
  ['de', 'Soll der Pull Request per Squash Merge in den Release Branch?\nJa, squash merge\nNein, merge commit'],
  ['fr', "Faut-il l'infinite scroll ou un bouton 'Load more of the items' ?\ninfinite scroll\nload more"],
  ['pl', 'Czy dark mode ma być domyślny?\ndark mode\nlight mode\nsystem default'],
  ['tr', "Webhook'lar için rate limit nasıl uygulansın?\ntoken bucket\nsliding window\nfixed window"],
  ['ko', 'access token은 local storage와 cookie 중 어디에 저장하나요?\nlocal storage\nsecure cookie'],
  ['zh', '用WebSocket还是long polling推送order_status？\nWebSocket：延迟更低\nlong polling：更容易部署'],
  ['zh', '付款失敗時應該如何處理這筆訂單？\n保留座位一小時，讓客人重試\n立即釋出給其他人'],
  ['ja', 'CSVの出力範囲はどれですか？\n全件出力\n検索結果\n選択項目'],
  ['en', 'Should the label say «Сохранить все изменения и выйти» or “Guardar los cambios”?\nThe first\nThe second'],
  ['en', 'Which city comes first in the list?\nSão Paulo\nCiudad de México\nRio de Janeiro'],
  ['en', 'Which tool runs the jobs?\nnginx cron\nsystemd timer\nkubernetes cronjob'],
])('borrowed terms, labels and names do not count against %s: %j', async (language, text) => {
  expect(await isWrongLanguage(text, language)).toBe(false)
})

test.each([
  ['ru', 'Should the Счета page show the archived invoices as well?'],
  ['ru', 'Which format?\nCSV: opens anywhere\nXLSX: keeps types'],
  ['es', 'Should "Guardar los cambios del pedido" also close the dialog?'],
  ['en', 'Нужен ли retry для webhook, если сервер вернул timeout?'],
  ['zh', 'Should `导出全部订单` include the cancelled orders?'],
])('a few words of %s do not excuse %j', async (language, text) => {
  expect(await isWrongLanguage(text, language)).toBe(true)
})

test.each(['', ' \n', '42?', 'CSV?\nYes\nNo', '🙂', '`is this the one`'])('%j is too short to tell', async (text) => {
  expect(await acceptedAs(text)).toEqual(languages)
})

test.each([
  ['id', 'Apa yang harus terjadi pada pesanan jika pembayaran gagal?'],
  ['kk', 'Төлем өтпей қалса, брондауды не істеу керек?'],
  ['nb', 'Hva skal skje med bestillingen når betalingen mislykkes?'],
  ['sr', 'Šta treba da se desi sa rezervacijom kada plaćanje ne uspe?'],
  ['sw', 'Nini kifanyike kwa nafasi iliyohifadhiwa malipo yakishindikana?'],
])('for %s, which the detector cannot tell, only English is flagged', async (language, text) => {
  expect(await isWrongLanguage(text, language)).toBe(false)
  expect(await isWrongLanguage(asked('en'), language)).toBe(true)
})

test('code, addresses and identifiers never change the verdict', async () => {
  const language = fc.constantFrom(...languages)
  const noise = fc.oneof(
    fc.lorem().map((words) => `\`${words}\``),
    fc.lorem().map((words) => `"${words}"`),
    fc.lorem().map((words) => `the_${words.replaceAll(' ', '_')}`),
    fc.webUrl({ withQueryParameters: true }).filter((url) => !url.includes("'")),
  )
  await fc.assert(
    fc.asyncProperty(language, language, fc.array(noise), async (written, wanted, extras) => {
      expect(await isWrongLanguage([asked(written), ...extras].join(' '), wanted)).toBe(written !== wanted)
    }),
    { seed: 1 },
  )
})
