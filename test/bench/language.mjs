// Measures the language check on bug reports, one `{id, title, description, language}` a line (default: English).
import { monitorEventLoopDelay } from 'node:perf_hooks'
import { setTimeout as sleep } from 'node:timers/promises'
import { parseArgs } from 'node:util'
import { readText } from '../../dist/lib/files.js'
import { isWrongLanguage } from '../../dist/model/language.js'

const LANGUAGES = ['en', 'ru', 'es', 'ko', 'de', 'fr', 'pt', 'uk', 'pl', 'tr', 'zh', 'ja']
const NEIGHBOURS = { ru: 'uk', es: 'pt', ko: 'ja', en: 'de' }
const neighbourOf = (language) => NEIGHBOURS[language] ?? 'en'
const QUESTION_WORDS = 25

const { values, positionals: files } = parseArgs({ allowPositionals: true, options: { list: { type: 'boolean' } } })
if (files.length === 0) {
  console.error('Usage: node test/bench/language.mjs <reports.jsonl>... [--list]')
  process.exit(2)
}

const reports = files.flatMap((file) =>
  readText(file)
    .split('\n')
    .filter((line) => line.trim())
    .map((line) => ({ language: 'en', ...JSON.parse(line) })),
)

const whole = ({ title, description }) => `${title}\n${description}`
const SIZES = {
  whole,
  // Every report form of VS Code opens with this English line, which the reporter did not write.
  'question-sized': (report) =>
    whole(report)
      .replace(/(Issue )?Type: <b>.*<\/b>/, '')
      .split(/\s+/, QUESTION_WORDS)
      .join(' '),
}

async function measureLoad() {
  const megabytes = () => Math.round(process.memoryUsage.rss() / 2 ** 20)
  const delay = monitorEventLoopDelay({ resolution: 1 })
  delay.enable()
  await sleep(100)
  delay.reset()
  const [before, start] = [megabytes(), performance.now()]
  await isWrongLanguage('Which rows should the file hold?', 'en')
  const cost = {
    'first check, ms': Math.round(performance.now() - start),
    'longest stall, ms': Math.round(delay.max / 1e6),
    'MB added in use': megabytes() - before,
  }
  delay.disable()
  await sleep(12_000)
  return { ...cost, 'MB added when idle': megabytes() - before }
}

/** The share of texts flagged when each of `wanted(language)` is asked for. */
async function flagged(texts, wanted) {
  let count = 0
  let total = 0
  for (const { id, text, language } of texts) {
    for (const code of wanted(language)) {
      const wrong = await isWrongLanguage(text, code)
      if (values.list && wrong === (code === language)) console.log(id, language, 'as', code, JSON.stringify(text))
      count += Number(wrong)
      total += 1
    }
  }
  return `${((100 * count) / total).toFixed(1)}% (${count}/${total})`
}

console.table([await measureLoad()])
const rates = []
for (const [size, cut] of Object.entries(SIZES)) {
  for (const english of [false, true]) {
    const texts = reports
      .filter((report) => (report.language === 'en') === english)
      .map((report) => ({ ...report, text: cut(report) }))
    if (texts.length === 0) continue
    rates.push({
      size,
      reports: [...new Set(texts.map((text) => text.language))].join(', '),
      'right flagged': await flagged(texts, (language) => [language]),
      'wrong caught': await flagged(texts, (language) => LANGUAGES.filter((code) => code !== language)),
      'caught as neighbour': await flagged(texts, (language) => [neighbourOf(language)]),
    })
  }
}
console.table(rates)
