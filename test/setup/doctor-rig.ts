import { writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect } from 'vitest'
import { MEMBERS } from '../support/points.ts'
import { startWorld } from '../support/world.ts'
import { runInProcess } from './in-process.ts'

const LAST_WEEK = Date.now() - 7 * 86_400_000

/** A set-up with nothing wrong. */
export async function soundWorld({ config, ...options } = {}) {
  const world = await startWorld({ start: false, ...options, config: { timing: { sweep: '5m' }, ...config } })
  for (const login of Object.keys(MEMBERS)) world.tracker.user(login)
  world.tracker.createIssue({ summary: 'An old issue', created: LAST_WEEK, assignee: null })
  return world
}

export async function doctor(world) {
  const file = join(world.folder, 'config.yaml')
  writeFileSync(file, JSON.stringify(world.config))
  const { exitCode, all } = await runInProcess(['doctor', '--config', file], { HOME: world.folder, ...world.env })
  const lines = (label) => all.match(new RegExp(`(?<=^  ${label} +)\\S.*`, 'gm')) ?? []
  return { exitCode, all, failed: lines('FAILED'), warnings: lines('warning'), unchecked: lines('unchecked') }
}

export const like = (...patterns) => patterns.map((pattern) => expect.stringMatching(pattern))

export const grant = (key) => ({ id: `JetBrains.YouTrack.${key}`, global: false, projects: [{ shortName: 'DEMO' }] })
