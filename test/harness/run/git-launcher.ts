// Node starts a program by forking itself, which costs more the larger it is. A test process holds the whole service,
// and these tests start git some 2,500 times. So a small process starts it for them, with the same arguments.
import childProcess, { type ChildProcess } from 'node:child_process'
import { syncBuiltinESMExports } from 'node:module'

const LAUNCHER = `process.on('message', ({ id, args, options, input }) => {
  const child = require('node:child_process').execFile('git', args, options, (error, stdout, stderr) =>
    process.send({ id, error: error && { code: error.code, message: error.message }, stdout, stderr }))
  child.stdin?.on('error', () => {}).end(input)
})`

const callbacks = new Map()
let launcher: ChildProcess | undefined
let lastId = 0

function startLauncher() {
  const stdio = ['ignore', 'ignore', 'inherit', 'ipc']
  const child = childProcess.spawn(process.execPath, ['--max-semi-space-size=1', '-e', LAUNCHER], { stdio })
  child.on('message', ({ id, error, stdout, stderr }) => {
    callbacks.get(id)(error, stdout, stderr)
    callbacks.delete(id)
  })
  // It ends when its channel closes, with this process.
  child.unref()
  child.channel.unref()
  return child
}

/** Has as much of `execFile`'s result as src/git/local-git.ts uses. */
function launchGit(args, options, callback) {
  const id = ++lastId
  callbacks.set(id, callback)
  launcher ??= startLauncher()
  const stdin = { on: () => stdin, end: (input) => launcher.send({ id, args, options, input }) }
  return { stdin }
}

childProcess.execFile = new Proxy(childProcess.execFile, {
  apply(execFile, self, [file, ...rest]) {
    const isLocalGit = file === 'git' && rest[0]?.[0] === '--literal-pathspecs'
    return isLocalGit ? launchGit(...rest) : execFile.call(self, file, ...rest)
  },
})
syncBuiltinESMExports()
