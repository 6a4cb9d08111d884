import { expect, test } from 'vitest'
import { scopeOf } from '../../../src/harness/run/scope.ts'

test.each([
  [['src/**'], [], 'src/.env.example', true],
  [['src/**'], [], 'srcs/a.ts', false],
  [['src/**'], ['src/legacy/**'], 'src/legacy/a.ts', false],
  [['src/**', '!src/legacy'], [], 'src/legacy/a.ts', false],
  [['src/**', '!src/legacy'], [], 'README.md', false],
  [[], ['docs/'], 'docs/a/b.md', false],
  [[], ['docs/'], 'README.md', true],
  [['./src'], [], 'src/a/b.ts', true],
  [['src\\export\\**'], [], 'src/export/a.ts', true],
  [['src/*'], [], 'src/a/b.ts', false],
  [['.'], [], 'a/b', true],
  [['app/(shop)/[id]/**'], [], 'app/(shop)/[id]/page.tsx', true],
  [['**/*.{ts,md}'], [], 'a/b.md', true],
])('scope %j less %j holds %s: %s', (scope, outOfScope, path, expected) => {
  expect(scopeOf({ scope, outOfScope })(path)).toBe(expected)
})
