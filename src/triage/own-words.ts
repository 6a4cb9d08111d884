// What a person wrote themselves, as against what their editor or mail program added.

export const QUOTED_LINE = /^[ \t]*>.*$/gm
const QUOTED_BLOCK = /<blockquote[\s>].*?(?:<\/blockquote>|$)/gis

const anyOf = (...patterns: string[]) => `(?:${patterns.join('|')})`

/** "On Monday, YouTrack wrote:" above a quoted mail, which may wrap once. Some languages give only date and address. */
const WROTE = anyOf(
  'wrote',
  'schrieb',
  'escribió',
  'a écrit',
  'escreveu',
  'napisał',
  'написа[лв]',
  'пише',
  'yazdı',
  '写道',
  '書きました',
  '작성',
  '\\S@\\S',
)
const WHO_WROTE = new RegExp(
  `^(?:(?:On|Am|El|Le|Em) .{0,200}\\n)?(?![ \\t]*>).{0,200}${WROTE}.{0,100}[:：][ \\t]*(?=\\n\\s*>)`,
  'gm',
)

/** Some mail programs put the earlier mail below its headers, with no quotation marks. */
const FROM = anyOf('From', 'Von', 'De', 'От', 'Від', 'Od', 'Kimden', '发件人', '差出人', '보낸 ?사람')
const SENT = anyOf(
  'Sent',
  'Date',
  'Gesendet',
  'Envoyé',
  'Enviado',
  'Отправлено',
  'Надіслано',
  'Wysłano',
  'Gönderildi',
  '发送时间',
  '送信日時',
  '보낸 ?날짜',
)
const RULE = '(?:-{3,}.{0,40}-{3,}|_{10,})[ \\t]*\\n\\s*'
const EARLIER_MAIL = new RegExp(
  anyOf(
    '^-{3,} ?(?:Original|Forwarded) Message',
    `^${RULE}\\**${FROM} ?[:：]`,
    `^\\**${FROM} ?[:：].*\\n\\**${SENT} ?[:：]`,
  ),
  'imu',
)

/** All below this line is a signature, whatever it says. */
const SIGNATURE_RULE = /^\\?--[ \t]*$/m
const CLOSING = anyOf(
  ...[
    '(?:best |kind |warm )?regards',
    'best(?: wishes)?',
    'sincerely',
    'с уважением',
    'з повагою',
    'saludos',
    'un saludo',
  ],
  ...[
    'atenciosamente',
    'mit freundlichen grüßen',
    '(?:viele |beste )?grüße',
    'cordialement',
    'pozdrawiam',
    'saygılarımla',
  ],
)
const THANKS = anyOf('thanks', 'thank you', 'cheers', 'спасибо', 'дякую', 'gracias', 'obrigad[oa]', 'danke', 'merci')
const DEVICE = `${anyOf('sent from', 'get outlook for', 'отправлено (?:с|из)', 'enviado desde')} .{0,40}`
const SIGN_OFF = new RegExp(
  `^(?:${anyOf(CLOSING, THANKS)}(?:[,.!]|,? [\\p{L}.-]+(?: [\\p{L}.-]+)?)?|${DEVICE}|[-_]{3,})$`,
  'iu',
)

/** A signature holds a name, a title, an address and a disclaimer. A condition or a postscript there is still the message. */
const CONDITION =
  /^p\.? ?s\b|(?<!\p{L})(?:but|only|once|after|before|until|unless|if|when|wait|not|но|только|после|если|когда|пока|не|але|лише|pero|solo|si|cuando|aber|nur|wenn|mais|seulement)(?!\p{L})/iu
const DISCLAIMER = /confidential|intended recipient|конфиденциал|confidencial|vertraulich|confidentiel/i
const MOST_WORDS_IN_SIGNATURE_LINE = 8

const upTo = (text: string, pattern: RegExp): string => text.slice(0, pattern.exec(text)?.index)

/** A comment without what it quotes. */
export const ownWords = (text: string): string =>
  upTo(text, EARLIER_MAIL).replace(WHO_WROTE, '').replace(QUOTED_LINE, '').replace(QUOTED_BLOCK, '')

function isSignatureLine(line: string): boolean {
  const isShort = line.split(/\s+/).length <= MOST_WORDS_IN_SIGNATURE_LINE
  return DISCLAIMER.test(line) || (isShort && !CONDITION.test(line))
}

/** A comment without its mail signature, which starts at the `--` line, at a sign-off, or at one of its author's names. */
export function withoutSignature(text: string, authorNames: (string | null | undefined)[] = []): string {
  const lines = upTo(text, SIGNATURE_RULE)
    .trim()
    .split('\n')
    .map((line) => line.trim())
  const nameParts = authorNames.flatMap((name) => name?.toLowerCase().split(/[\s._-]+/) ?? [])
  function isName(line: string): boolean {
    const words = line
      .toLowerCase()
      .replace(/^[-–— ]+/, '')
      .split(/[\s,]+/)
    return words.length <= 3 && nameParts.includes(words[0] ?? '')
  }
  const start = lines.findIndex((line, at) => at > 0 && line !== '' && (SIGN_OFF.test(line) || isName(line)))
  const hasSignature = start > 0 && lines.slice(start).every(isSignatureLine)
  return (hasSignature ? lines.slice(0, start) : lines).join('\n')
}
