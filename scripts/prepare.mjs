// npm's `prepare` step, which builds dist/ in a clone and in an install from a git URL.
import { execSync } from 'node:child_process'
import { existsSync } from 'node:fs'

// Inside a project, npm refuses the `--allow-scripts` that a global install passes down.
const { npm_config_allow_scripts: _, ...env } = process.env
const run = (command) => execSync(command, { stdio: 'inherit', env })
const hasNpmFlag = (name) => process.env[`npm_config_${name}`] === 'true'

// npm prepares a git URL with an `npm install` in a temporary clone. That install inherits `-g`, so it leaves the
// clone without a compiler. Without `--install-links`, it also links the command to the clone, which is then deleted.
if (hasNpmFlag('global') && !existsSync('node_modules/typescript')) {
  if (!hasNpmFlag('install_links')) {
    console.error('To install issue-triage globally from a git URL or a fresh clone, add --install-links.')
    process.exit(1)
  }
  run('npm ci --global=false --prefix=. --include=dev --ignore-scripts')
}
run('npm run build --global=false --prefix=.')
