import { mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { Ajv } from 'ajv'
import { execaNode } from 'execa'
import { unzipSync, zipSync } from 'fflate'
import { afterEach, beforeEach, expect, test } from 'vitest'
import { packageFile } from '../../src/lib/files.ts'
import { runInProcess } from '../setup/in-process.ts'

const APP = packageFile('config/youtrack-app')

let cwd = ''
beforeEach(() => {
  cwd = mkdtempSync(join(tmpdir(), 'pack-app-'))
})
afterEach(() => rmSync(cwd, { recursive: true }))

const pack = (name) => runInProcess(['pack-app', '--out', join(cwd, name)])
const appJson = (name) => JSON.parse(readFileSync(join(APP, name), 'utf8'))

test('with no config, it puts every file of the app at the root of a zip and says what to do next', async () => {
  const { exitCode, stdout } = await execaNode(packageFile('dist/cli/main.js'), ['pack-app'], { cwd })
  expect(exitCode).toBe(0)
  expect(stdout).toMatch(/Wrote issue-triage\.zip[\s\S]*upload[\s\S]*WEBHOOK_TOKEN[\s\S]*Attach/)
  const files = unzipSync(readFileSync(join(cwd, 'issue-triage.zip')))
  expect(Object.keys(files).sort()).toEqual(readdirSync(APP).sort())
  for (const [name, bytes] of Object.entries(files)) expect(Buffer.from(bytes)).toEqual(readFileSync(join(APP, name)))
})

test('--out names the file, and an earlier pack is replaced', async () => {
  writeFileSync(join(cwd, 'my app.zip'), zipSync({ 'notify-triage.js': Buffer.from('old') }))
  expect((await pack('my app.zip')).exitCode).toBe(0)
  expect(readdirSync(cwd)).toEqual(['my app.zip'])
  expect(unzipSync(readFileSync(join(cwd, 'my app.zip')))).toHaveProperty(['manifest.json'])
})

test.each([
  ['notes.txt', Buffer.from('keep me')],
  ['issue-triage.zip', Buffer.from(zipSync({ 'README.md': Buffer.from('keep me') }))],
])('an unrelated %s is not overwritten', async (name, bytes) => {
  writeFileSync(join(cwd, name), bytes)
  expect(await pack(name)).toMatchObject({ exitCode: 2, all: expect.stringContaining(`${name} exists`) })
  expect(readFileSync(join(cwd, name))).toEqual(bytes)
})

test('a missing folder is named in one line', async () => {
  const all = expect.stringMatching(/^Cannot write .*missing\/app\.zip: .*$/)
  expect(await pack('missing/app.zip')).toMatchObject({ exitCode: 2, all })
})

test('the settings are a JSON Schema in which only a global administrator sets the URL and the secret', () => {
  const settings = appJson('settings.json')
  expect(new Ajv().validateSchema(settings)).toBe(true)
  expect(settings).toMatchObject({
    required: ['serviceUrl', 'webhookToken'],
    properties: { serviceUrl: { 'x-scope': 'GLOBAL' }, webhookToken: { 'x-scope': 'GLOBAL', format: 'secret' } },
  })
  expect(appJson('manifest.json').name).toMatch(/^[a-z\d._-]{1,64}$/)
})
