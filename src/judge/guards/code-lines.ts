// People who can read an issue may have no right to the code, so no line of it may reach a comment or a marker.
import { mapStrings } from '../../lib/map-strings.ts'
import type { Conversation } from '../../triage/index.ts'
import { allExcerpts } from '../context/code.ts'
import type { Material } from '../context/index.ts'
import { textsOf } from '../context/source.ts'
import type { Reply } from '../reply.ts'

const LEAST_CHARACTERS = 40
const CUT = '[…]'
/** What a model may add to a line or drop from it, and still give the line away. */
const DECORATION = /[\s`\\]/

/** The text's other characters, and where each stands in it. */
function undecorated(text: string): { plain: string; places: number[] } {
  const places = Array.from({ length: text.length }, (_, at) => at).filter((at) => !DECORATION.test(text.charAt(at)))
  return { plain: places.map((at) => text.charAt(at)).join(''), places }
}

const stripped = (text: string) => text.replace(new RegExp(DECORATION, 'g'), '')

/** Returns a function that cuts out of a text each long line of the code that was shown, and each long part of one. */
export function createCodeCutter(conversation: Conversation, { code }: Material): (text: string) => string {
  const excerpts = allExcerpts(code)
  if (excerpts.length === 0) return (text) => text
  const lines = excerpts
    .flatMap(({ text }) => text.split('\n'))
    .filter((line) => line.trim().length >= LEAST_CHARACTERS)
  // A line that is long only with its spaces is looked for whole.
  const short = lines.map(stripped).filter((line) => line.length < LEAST_CHARACTERS && /\p{L}/u.test(line))
  const long = lines.map(stripped).join('\n')
  const allowed = [...textsOf(conversation), ...excerpts.map(({ path }) => path)].map(stripped).join('\n')

  return (text) => {
    const { plain, places } = undecorated(text)
    const cuts: { from: number; to: number }[] = []
    for (let at = 0; at < plain.length; at++) {
      const window = plain.slice(at, at + LEAST_CHARACTERS)
      const piece =
        window.length === LEAST_CHARACTERS && long.includes(window)
          ? window
          : short.find((line) => window.startsWith(line))
      if (!piece || allowed.includes(piece)) continue
      const last = cuts.at(-1)
      if (last && at <= last.to) last.to = Math.max(last.to, at + piece.length)
      else cuts.push({ from: at, to: at + piece.length })
    }
    return cuts.reduceRight(
      (rest, { from, to }) => rest.slice(0, places[from]) + CUT + rest.slice((places[to - 1] ?? rest.length) + 1),
      text,
    )
  }
}

/** The reply with code cut out of all that can be posted. What it looks at and the files that it names are not. */
export function withoutCode({ look, files, ...posted }: Reply, cut: (text: string) => string): Reply {
  return { ...mapStrings(posted, cut), look, files }
}
