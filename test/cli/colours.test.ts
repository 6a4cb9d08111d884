import { writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { stripVTControlCharacters } from 'node:util'
import { describe, expect, test } from 'vitest'
import { agent, cli, planned } from '../harness/run/rig.ts'
import { CLEAR, DESCRIPTION } from '../support/points.ts'
import { startWorld } from '../support/world.ts'

async function check(env) {
  const world = await startWorld({ start: false, env })
  world.reply = () => CLEAR
  writeFileSync(join(world.folder, 'draft.md'), `# Reminders\n\n${DESCRIPTION}\n`)
  return world.command('check', 'draft.md')
}

const doctor = (env) => cli(['doctor'], {}, env)

const run = (env) => cli(['run', 'export', '--dir', planned().dir], { agents: { coder: agent().config } }, env)

describe('output that goes to a pipe or a file', () => {
  test.each([
    ['check', check, /^ready: /m],
    ['doctor', doctor, /^ {2}FAILED /m],
    ['run', run, /^Done, but unverified: no checks are set up\. The plan/m],
  ])('of %s has no colours, also on a CI server', async (_name, command, line) => {
    const { stdout } = await command({ CI: 'true' })
    expect(stdout).toBe(stripVTControlCharacters(stdout))
    expect(stdout).toMatch(line)
  })

  test('has colours when FORCE_COLOR asks for them', async () => {
    expect((await doctor({ FORCE_COLOR: '1' })).stdout).toContain('\u001b[31mFAILED')
  })
})
