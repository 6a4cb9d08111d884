import mustache from 'mustache'
import { packageFile, readText } from '../lib/files.ts'

const templates = new Map<string, string>()

/** Fills in `prompts/<name>.md`, a Mustache template. Values go in as they are, with no HTML escaping. */
export function renderPrompt(
  name: string,
  values: object = {},
  escapeValue: (value: unknown) => string = String,
): string {
  const template = templates.get(name) ?? readText(packageFile(`prompts/${name}.md`))
  templates.set(name, template)
  return mustache.render(template, values, {}, { escape: escapeValue }).trim()
}
