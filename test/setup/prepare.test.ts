import { spawnSync } from 'node:child_process'
import { expect, test } from 'vitest'
import { packageFile } from '../../src/lib/files.ts'

test('a global install that would leave a broken link stops, and names the remedy', () => {
  // Like npm's temporary clone, this folder has no node_modules.
  const options = { cwd: packageFile('scripts'), env: { npm_config_global: 'true' }, encoding: 'utf8' }
  const { status, stderr } = spawnSync(process.execPath, ['prepare.mjs'], options)
  expect([status, stderr]).toEqual([1, expect.stringContaining('add --install-links')])
})
