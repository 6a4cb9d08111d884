// What a person wrote themselves, as against what their editor or mail program added.

export const QUOTED_LINE = /^[ \t]*>.*$/gm
const QUOTED_BLOCK = /<blockquote[\s>].*?(?:<\/blockquote>|$)/gis
/** The line above a quoted mail: "On Monday, YouTrack wrote:", in each shipped language. It may wrap once. */
const WHO_WROTE =
  /^(?:(?:On|Am|El|Le|Em) .{0,200}\n)?[^>\n]{0,200}(?:wrote|schrieb|escribió|a écrit|escreveu|napisał|написал|написав|пишет|пише|yazdı|写道|書きました|작성)[^\n]{0,100}[:：][ \t]*(?=\n\s*>)/gm
/** Some mail programs put the whole earlier mail below a rule or its headers, with no quotation marks. */
const EARLIER_MAIL =
  /^(?:-{3,} ?\p{L}[\p{L} ]{0,40} ?-{3,}|_{10,}|\**(?:From|Von|De|От|Від|Od|Kimden|发件人|差出人|보낸 ?사람) ?[:：].*@.*)[ \t]*$/mu

const SIGNATURE_RULE = /^\\?--[ \t]*$/m
const SIGN_OFFS = [
  ...['(?:best |kind |warm )?regards', 'best(?: wishes)?', 'thanks', 'thank you', 'cheers', 'sincerely'],
  ...[
    'с уважением',
    'з повагою',
    'спасибо',
    'дякую',
    'saludos',
    'un saludo',
    'gracias',
    'atenciosamente',
    'obrigad[oa]',
  ],
  ...['mit freundlichen grüßen', '(?:viele |beste )?grüße', 'cordialement', 'merci', 'pozdrawiam', 'saygılarımla'],
]
const SIGN_OFF = new RegExp(
  `^(?:(?:${SIGN_OFFS.join('|')})[,.!]?|(?:sent from|get outlook for|отправлено (?:с|из)|enviado desde) .{0,40})[ \\t]*$`,
  'imu',
)
/** Below a sign-off stand a name, a title and an address. A sentence there is a postscript, and may be a condition. */
const MOST_WORDS_IN_SIGNATURE_LINE = 8

const upTo = (text: string, pattern: RegExp): string => text.slice(0, pattern.exec(text)?.index)

/** A comment without what it quotes. */
export const ownWords = (text: string): string =>
  upTo(text, EARLIER_MAIL).replace(WHO_WROTE, '').replace(QUOTED_LINE, '').replace(QUOTED_BLOCK, '')

/** A comment without its mail signature, which starts at the `--` line, at a sign-off, or at its author's name. */
export function withoutSignature(text: string, authorName?: string | null): string {
  const lines = upTo(text, SIGNATURE_RULE).trim().split('\n')
  const isName = (line: string) => line.trim().toLowerCase() === authorName?.toLowerCase()
  const start = lines.findIndex((line, at) => at > 0 && (SIGN_OFF.test(line.trim()) || isName(line)))
  if (start < 0) return lines.join('\n')
  const isSignatureLine = (line: string) =>
    line.trim().split(/\s+/).length <= MOST_WORDS_IN_SIGNATURE_LINE &&
    !/^\s*(?:p\.?s\b|\p{Ll}+\s)/u.test(line.replace(/^P\.?S/, 'ps'))
  return (lines.slice(start + 1).every(isSignatureLine) ? lines.slice(0, start) : lines).join('\n')
}
