// Measures how often a duplicate is held with the right issue. docs/evaluation.md has the method and the rows' fields.
import { parseArgs } from 'node:util'
import { z } from 'zod'
import { readJsonl, rowId } from '../../dist/evaluation/jsonl.js'
import { BATCH_OPTIONS, shareRow, startJudging } from './rig/judging.mjs'
import { seeded } from './rig/random.mjs'
import { markdownTable } from './rig/table.mjs'

const OTHERS = 100

const { values, positionals } = parseArgs({ allowPositionals: true, options: BATCH_OPTIONS })
if (positionals.length !== 1) {
  console.error('Usage: node test/bench/duplicates.mjs <reports.jsonl> [--requests <file>] [--replies <file>]')
  process.exit(2)
}

// Other fields, such as how a report was resolved, are dropped here.
const Report = z.object({
  id: rowId,
  created: z.coerce.date(),
  title: z.string(),
  description: z.string().nullable(),
  duplicateOf: rowId.nullish(),
  linkedOutside: z.boolean().default(false),
})
const reports = readJsonl(positionals[0], Report).sort((a, b) => a.created - b.created)
const groupOf = (report) => report.duplicateOf ?? report.id

const others = reports
  .filter(({ duplicateOf, linkedOutside }) => !duplicateOf && !linkedOutside)
  .map((report) => ({ report, draw: seeded('others', report.id)() }))
  .sort((a, b) => a.draw - b.draw)
  .slice(0, OTHERS)
  .map(({ report }) => report)

const { tracker, judge, finish } = await startJudging(values)
const reportsByKey = new Map()
const results = []
// Each report is judged as it is filed, so the search finds only earlier ones. All stay unresolved and unlinked.
for (const report of reports) {
  const { title: summary, description, created } = report
  const { key } = tracker.createIssue({ summary, description, created: created.getTime() })
  reportsByKey.set(key, report)
  if (!report.duplicateOf && !others.includes(report)) continue

  const { shown, judgement } = await judge(report.id, key)
  const isTwin = (otherKey) => groupOf(reportsByKey.get(otherKey)) === groupOf(report)
  const original = judgement?.hold?.reason === 'duplicate' ? judgement.hold.issue : null
  results.push({
    report,
    judgement,
    sawTwin: shown.some(({ issue }) => issue && isTwin(issue.key)),
    heldWith: original && reportsByKey.get(original).id,
    isRight: original !== null && isTwin(original),
  })
}
await finish()

const duplicates = results.filter(({ report }) => report.duplicateOf)
const judgedDuplicates = duplicates.filter(({ judgement }) => judgement)
const judgedOthers = results.filter(({ report, judgement }) => !report.duplicateOf && judgement)
const isWronglyHeld = ({ heldWith, isRight }) => heldWith && !isRight
console.log(
  markdownTable([
    ...shareRow('Duplicates shown an earlier report of their group', duplicates, ({ sawTwin }) => sawTwin),
    ...shareRow('Duplicates held with the right issue', judgedDuplicates, ({ isRight }) => isRight),
    ...shareRow('Duplicates held with another issue', judgedDuplicates, isWronglyHeld),
    ...shareRow('Others held as duplicates', judgedOthers, isWronglyHeld),
  ]),
)
for (const { report, heldWith } of results.filter(isWronglyHeld)) console.log(`${report.id} was held with ${heldWith}.`)
