import { z } from 'zod'
import { UsageError } from '../lib/errors.ts'
import { readText } from '../lib/files.ts'
import { parseJson } from '../lib/parse-json.ts'

const SHOWN_MISTAKES = 10

export const rowId = z
  .union([z.string().trim(), z.number()], 'write a name or a number')
  .transform(String)
  .refine(Boolean, 'write a name or a number')

/** Reads one JSON object a line, skipping blank lines. `check` may name a further mistake in a well-formed row. */
export function readJsonl<Row>(
  file: string,
  schema: z.ZodType<Row>,
  check: (row: Row, line: number) => string | undefined = () => undefined,
): Row[] {
  const rows: Row[] = []
  const mistakes: string[] = []
  for (const [index, text] of readText(file).split('\n').entries()) {
    if (!text.trim()) continue
    const { data, error } = schema.safeParse(parseJson(text.trim()))
    const mistake = error ? explain(error) : check(data, index + 1)
    if (mistake) mistakes.push(`line ${index + 1}: ${mistake}`)
    else rows.push(data as Row)
  }
  if (mistakes.length > 0) {
    const more = mistakes.length > SHOWN_MISTAKES ? [`and ${mistakes.length - SHOWN_MISTAKES} more`] : []
    throw new UsageError([`${file} has a mistake:`, ...mistakes.slice(0, SHOWN_MISTAKES), ...more].join('\n  '))
  }
  if (rows.length === 0) throw new UsageError(`${file} has no rows.`)
  return rows
}

const explain = ({ issues }: z.ZodError) =>
  issues
    .map(({ path, message }) =>
      path.length > 0 ? `${path.join('.')}: ${message}` : 'write one whole JSON object on each line',
    )
    .join('; ')
