import { join } from 'node:path'
import type { Repository } from '../../git/repository.ts'
import { UsageError } from '../../lib/errors.ts'
import { tryLock } from '../../lib/file-lock.ts'

/** Allows one run at a time to work in a checkout's own files. */
export async function withLock<T>({ root, privateDir }: Repository, work: () => Promise<T>): Promise<T> {
  const release = tryLock(join(privateDir, 'lock'))
  if (!release) throw new UsageError(`Another run is working in ${root}. Wait for it, or use another checkout.`)
  return work().finally(release)
}
