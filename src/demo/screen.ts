import { styleText } from 'node:util'
import { withoutMarkers } from '../youtrack/comments/marker.ts'

const MARKDOWN = /\\\n|\\(.)|\*\*(.+?)\*\*|\*(.+?)\*|`(.+?)`/g

/** The little Markdown that the bot writes, in a terminal's terms. */
const styled = (markdown: string): string =>
  markdown.replace(MARKDOWN, (_all, escaped?: string, strong?: string, emphasis?: string, code?: string) => {
    if (strong) return styleText('bold', styled(strong))
    if (emphasis) return styleText('italic', styled(emphasis))
    return code ? styleText('yellow', code) : (escaped ?? '\n')
  })

export const heading = (text: string): void => console.log(`\n${styleText('bold', styleText('underline', text))}`)

export const aside = (text: string): void => console.log(styleText('dim', text))

export function card(title: string, markdown: string, byBot: boolean): void {
  const paint = (text: string) => styleText(byBot ? 'cyan' : 'green', text)
  const lines = styled(withoutMarkers(markdown).trim()).split('\n')
  console.log(
    ['', paint(`╭─ ${title}`), ...lines.map((line) => `${paint('│')} ${line}`.trimEnd()), paint('╰─')].join('\n'),
  )
}
