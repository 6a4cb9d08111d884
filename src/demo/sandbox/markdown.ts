import MarkdownIt from 'markdown-it'

// HTML in a text is shown as it was typed, and markdown-it refuses links that would run a script.
const markdown = new MarkdownIt({ html: false, breaks: true })

/** An image names one of the files. Any other stays text, so that a page loads nothing from outside. */
markdown.renderer.rules.image = (tokens, at, _options, env) => {
  const name = markdown.normalizeLinkText(String(tokens[at]?.attrGet('src')))
  const url = (env?.fileUrls as Map<string, string> | undefined)?.get(name)
  const { escapeHtml } = markdown.utils
  return url ? `<img src="${escapeHtml(url)}" alt="${escapeHtml(name)}">` : escapeHtml(`[${name}]`)
}

/** What a reader sees. `fileUrls` has the address of each attachment, by its name. */
export const renderMarkdown = (text: string, fileUrls?: Map<string, string>): string =>
  markdown.render(text, { fileUrls })
