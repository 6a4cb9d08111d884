// Prints how many tests of a Vitest JSON report passed and how many did not, and names the skipped ones.
import { readFileSync } from 'node:fs'

const tests = JSON.parse(readFileSync(process.argv[2], 'utf8')).testResults.flatMap((file) => file.assertionResults)
const others = tests.filter((test) => test.status !== 'passed')
for (const test of others) {
  if (test.status !== 'failed') console.error(`Skipped, which counts as failed: ${test.fullName}`)
}
console.log(`${tests.length - others.length} ${others.length}`)
