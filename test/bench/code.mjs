// The speed of the code search, on real repositories. BENCH_REPOSITORIES lists their git folders, as PATH does.
// Without it, this project's own repository is measured.
import { execFileSync } from 'node:child_process'
import { mkdtempSync, rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { delimiter, join } from 'node:path'
import { monitorEventLoopDelay } from 'node:perf_hooks'
import { fileURLToPath } from 'node:url'
import { execaNode } from 'execa'
import { createCodebases } from '../../dist/code/index.js'
import { repository } from '../../dist/config/repository-schema.js'
import { atMost } from './rig/table.mjs'
import { inTurn, median, percentile } from './rig/timing.mjs'

const SELF = fileURLToPath(import.meta.url)
const SEARCHES = 30
const PUSHES = 3

const gitIn = (gitDir) => (args, input) =>
  execFileSync('git', ['--git-dir', gitDir, ...args], { input, encoding: 'utf8', maxBuffer: 2 ** 28 })

async function timed(work) {
  const start = performance.now()
  await work()
  return performance.now() - start
}

/** The project's own commit messages stand in for issues. Those with a long body are the most like one. */
function queriesOf(git) {
  const messages = git(['log', '-z', '-3000', '--no-merges', '--format=%B']).split('\0')
  return messages
    .filter((message) => message.length > 300)
    .slice(0, SEARCHES)
    .map((message) => ({ title: message.split('\n')[0], text: message }))
}

function pushTenFiles(git, paths, round) {
  const data = (text) => `data ${Buffer.byteLength(text)}\n${text}\n`
  const branch = git(['symbolic-ref', 'HEAD']).trim()
  const changes = paths.map(
    (path) => `M 100644 inline ${path}\n${data(`${git(['show', `HEAD:${path}`])}\n${round}\n`)}`,
  )
  const head = `commit ${branch}\ncommitter Bench <bench@example.com> 0 +0000\n${data('Change')}from ${branch}^0\n`
  git(['fast-import', '--quiet'], head + changes.join(''))
}

async function measureOne(source) {
  const folder = mkdtempSync(join(tmpdir(), 'bench-code-'))
  const url = join(folder, 'copy.git')
  execFileSync('git', ['clone', '--quiet', '--bare', '--shared', source, url])
  const git = gitIn(url)
  const paths = git(['ls-tree', '-r', '--name-only', 'HEAD']).trim().split('\n')
  const changed = paths.filter((path) => /\.(py|java|ts|js|go|rs|rb|cs|c)$/.test(path)).slice(100, 110)
  const queries = queriesOf(git)

  const codebases = createCodebases({ dataDir: folder, secrets: { get: () => undefined, redact: (text) => text } })
  const open = async (refresh) => {
    const codebase = await codebases.open([repository.parse({ url, refresh })])
    if (codebase.unread.length > 0) throw new Error(codebase.unread[0].reason)
    return codebase
  }
  const search = async (query, refresh = '1h') => (await open(refresh)).overview(query)
  const stalls = monitorEventLoopDelay({ resolution: 1 })
  stalls.enable()
  const fetchMs = await timed(() => open('1h'))
  const indexMs = await timed(() => search(queries[0]))
  stalls.disable()
  const searches = await inTurn(queries.length - 1, (at) => timed(() => search(queries[at + 1])))
  const pushes = await inTurn(PUSHES, (round) => {
    pushTenFiles(git, changed, round)
    return timed(() => search(queries[0], '1ms'))
  })
  const megabytes = process.resourceUsage().maxRSS / 1024
  await codebases.close()
  rmSync(folder, { recursive: true })
  return { files: paths.length, fetchMs, indexMs, stallMs: stalls.max / 1e6, searches, pushes, megabytes }
}

export async function measure() {
  const sources = process.env.BENCH_REPOSITORIES?.split(delimiter) ?? [
    fileURLToPath(new URL('../../.git', import.meta.url)),
  ]
  const rows = await inTurn(sources.length, async (at) => {
    // In a process of its own, since the peak of memory cannot be reset.
    const { stdout } = await execaNode(SELF, [sources[at]])
    const { files, fetchMs, indexMs, stallMs, searches, pushes, megabytes } = JSON.parse(stdout)
    return [
      { figure: 'first fetch from a local folder (s)', value: fetchMs / 1000 },
      { figure: 'first index (s)', value: indexMs / 1000, goal: atMost(15) },
      { figure: 'longest stall of the calling thread meanwhile (ms)', value: stallMs },
      { figure: 'search, median (ms)', value: median(searches), goal: atMost(200) },
      { figure: 'search, 90th percentile (ms)', value: percentile(searches, 0.9), goal: atMost(200) },
      { figure: 'fetch, index and search after a push of ten files (ms)', value: median(pushes), goal: atMost(1000) },
      { figure: 'peak memory of the process (MB)', value: megabytes, goal: atMost(300) },
    ].map((row) => ({ work: `${files.toLocaleString('en')} files`, ...row }))
  })
  return rows.flat()
}

if (process.argv[1] === SELF) console.log(JSON.stringify(await measureOne(process.argv[2])))
