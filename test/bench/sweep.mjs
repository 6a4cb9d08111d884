// A sweep that finds nothing to do, although its search returns every one of 10,000 issues.
import { atMost } from './rig/table.mjs'
import { times, until } from './rig/timing.mjs'
import { withWorld } from './rig/world.mjs'

const ISSUES = 10_000
/** The rest are assigned to people. */
const TRIAGED = 1000
const CONFIG = { timing: { settle: '0ms', sweep: '2s' } }

const isSearch = ({ path }) => path.endsWith('/api/issues')
const startsSweep = (request) => isSearch(request) && request.query.$skip === '0'

export const measure = () =>
  withWorld({ config: CONFIG }, async (world) => {
    const { requests } = world.tracker
    const server = await world.serve()
    const issues = times(ISSUES, (at) => world.issue(at < TRIAGED ? {} : { assignee: 'ann' }))
    await until('the sweep to find them', () => issues.slice(0, TRIAGED).every(({ state }) => state.tags.length > 0))

    /** Returns the requests from now until a sweep has come and gone. */
    async function nextSweep() {
      const from = requests.length
      await until('a sweep', () => requests.slice(from).some(startsSweep))
      await world.quiet(1000)
      return requests.slice(from)
    }
    // The bot's own comment and tag changed each issue, and the next sweep looks at it for that.
    await nextSweep()
    const before = await server.usage()
    const sent = await nextSweep()
    const { cpuMs } = await server.usage()
    return [
      {
        figure: 'issues read',
        value: sent.filter(({ path }) => /\/issues\/[^/]+$/.test(path)).length,
        goal: atMost(0),
      },
      { figure: 'pages of search results', value: sent.filter(isSearch).length },
      { figure: 'CPU time (ms)', value: cpuMs - before.cpuMs },
    ].map((row) => ({ work: 'A quiet sweep over 10,000 recent issues, 1,000 of them triaged', ...row }))
  })
