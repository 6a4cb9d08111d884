import { type ChildProcess, fork } from 'node:child_process'
import type { Socket } from 'node:net'
import { Semaphore } from 'async-mutex'
import { Fault } from '../lib/errors.ts'
import { packageFile } from '../lib/files.ts'
import type { Content } from './content.ts'
import type { Kind } from './kind.ts'

const LIMITS = {
  /** Enough for a phone's 24-megapixel HEIC. `watchdog.ts` allows less while the service itself is large. */
  memoryMb: 420,
  deadlineMs: 20_000,
  idleMs: 15_000,
}
/** WebAssembly never gives memory back, and what one file left behind must not count against the next. */
const RESTART_ABOVE_MB = 170

export interface FileToDecode {
  bytes: Buffer
  kind: Kind
  seesImages: boolean
}

/** A file's bytes follow its request, on standard input: a message would hold two more copies of them. */
export type DecoderRequest = { load: Kind } | { kind: Kind; size: number; seesImages: boolean; deadlineMs: number }

export interface DecoderReply {
  content: Content
  memoryMb: number
}

/**
 * Decodes one file at a time in a child process. A thread would not do: nothing limits the memory of a native library
 * there, and its crash would end the service. The process ends when idle, which gives all its memory back.
 */
export function createDecoder(limits: Partial<typeof LIMITS> = {}) {
  const { memoryMb, deadlineMs, idleMs } = { ...LIMITS, ...limits }
  const turns = new Semaphore(1)
  let running: ChildProcess | undefined
  let idleTimer: NodeJS.Timeout | undefined

  function stop(child: ChildProcess) {
    child.kill('SIGKILL')
    if (running === child) running = undefined
  }

  function start(): ChildProcess {
    const child = fork(packageFile('dist/attachments/decoder-process.js'), [`${memoryMb}`], {
      // The process parses strangers' files, so it gets none of the service's secrets. Without a fixed threshold,
      // glibc keeps the memory of scaled images for good.
      env: { MALLOC_MMAP_THRESHOLD_: '1048576' },
      execArgv: ['--max-semi-space-size=4'],
      stdio: ['pipe', 'ignore', 'ignore', 'ipc'],
    })
    child.on('error', () => stop(child)).on('exit', () => stop(child))
    // An idle process must not keep a command from ending.
    const input = child.stdin as Socket | null
    for (const handle of [child, child.channel, input]) handle?.unref()
    input?.on('error', () => stop(child))
    return child
  }

  function stopWhenIdle(child: ChildProcess) {
    clearTimeout(idleTimer)
    idleTimer = setTimeout(() => stop(child), idleMs).unref()
  }

  async function decodeNow({ bytes, kind, seesImages }: FileToDecode): Promise<Content | undefined> {
    clearTimeout(idleTimer)
    running ??= start()
    const child = running
    if (child.pid === undefined) {
      throw new Fault(
        'issue',
        'Cannot start a process to read attachments. Check the limits on processes and memory.',
        {
          transient: true,
        },
      )
    }
    let isLate = false
    const deadline = setTimeout(() => {
      isLate = true
      stop(child)
    }, deadlineMs)
    const reply = await new Promise<DecoderReply | undefined>((resolve) => {
      const finish = (message?: DecoderReply) => {
        child.off('message', finish).off('exit', finishWithNothing)
        resolve(message)
      }
      const finishWithNothing = () => finish()
      child.on('message', finish).on('exit', finishWithNothing).ref()
      child.send({ kind, size: bytes.length, seesImages, deadlineMs } satisfies DecoderRequest)
      child.stdin?.write(bytes)
    })
    clearTimeout(deadline)
    child.unref()
    if (reply && reply.memoryMb <= RESTART_ABOVE_MB) stopWhenIdle(child)
    else stop(child)
    return isLate ? {} : reply?.content
  }

  return {
    /** Lets the process start and load its libraries while the first file is being downloaded. */
    warmUp(kind: Kind): void {
      if (running || turns.isLocked()) return
      running = start()
      if (running.connected) running.send({ load: kind } satisfies DecoderRequest)
      stopWhenIdle(running)
    },

    /**
     * A file that is damaged or takes too long gives empty content. There is no result if the process ended, as it
     * does when memory is short: another try may then succeed.
     */
    decode: (file: FileToDecode, priority = 0): Promise<Content | undefined> =>
      turns.runExclusive(() => decodeNow(file), 1, priority),
  }
}
