import { execFileSync } from 'node:child_process'
import { mkdirSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { seeded } from './random.mjs'
import { times } from './timing.mjs'

const WORDS = 'order invoice customer export report total filter payment reminder stock price account'.split(' ')
const FILES_PER_FOLDER = 30

/** Makes a git repository of made-up source files in `folder`, about 4 kB each. */
export function writeLargeRepository(folder, files) {
  const random = seeded('repository')
  const name = () => `${times(3, () => random.pick(WORDS)).join('_')}${Math.floor(random() * 1000)}`
  const definition = () => `export function ${name()}(${name()}) {\n  return ${name()}(${name()})\n}\n`
  for (let at = 0; at < files; at++) {
    const parent = join(folder, 'src', `part${Math.floor(at / FILES_PER_FOLDER)}`)
    mkdirSync(parent, { recursive: true })
    writeFileSync(join(parent, `${name()}.ts`), times(30, definition).join('\n'))
  }
  const settings = ['user.name=bench', 'user.email=bench@example.com', 'commit.gpgsign=false']
  const git = (...args) => execFileSync('git', [...settings.flatMap((each) => ['-c', each]), ...args], { cwd: folder })
  git('init', '--quiet', '--initial-branch=main')
  git('add', '.')
  git('commit', '--quiet', '--message=Add the files')
}
