import { existsSync, lstatSync, statSync, utimesSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { z } from 'zod'
import type { Change, Repository, Status } from '../../git/repository.ts'
import { UsageError } from '../../lib/errors.ts'
import { isWithin, PLANS, type PlanFolder, writeWhole } from '../plan/folder.ts'
import { readJson } from '../plan/json-file.ts'

const MOST_NAMED = 10
const HEARTBEAT_MS = 1000

type InScope = (path: string) => boolean

export type Tree = ReturnType<typeof treeOf>

export const nameSome = (paths: string[]): string =>
  paths.slice(0, MOST_NAMED).join(', ') + (paths.length > MOST_NAMED ? ` and ${paths.length - MOST_NAMED} more` : '')

export const pathsOf = (changes: Change[]): string[] => changes.map(({ path }) => path)

/** When a file last changed. A deleted one has only its folder to tell. */
export function changedAt(file: string): number {
  try {
    return lstatSync(file).ctimeMs
  } catch {
    return changedAt(dirname(file))
  }
}

/** Tells the executor's uncommitted changes from the files that setup and the checks write, and from a person's. */
export function treeOf(repository: Repository, folder: PlanFolder) {
  const aliveFile = join(repository.privateDir, 'runs', folder.slug, 'pulse')
  const checksFile = join(repository.privateDir, 'written-by-checks.json')
  const written = existsSync(checksFile) ? readJson(checksFile, z.array(z.tuple([z.string(), z.number()]))) : []
  /** Path to time of change. It outlives the run, so that a coverage report does not hold up the next one. */
  const byChecks = new Map(written)

  const timeOf = (path: string) => {
    const file = join(repository.root, path)
    return existsSync(file) ? changedAt(file) : 0
  }
  const save = () => writeWhole(checksFile, JSON.stringify([...byChecks]))
  const outsidePlans = ({ changes }: Status) => changes.filter(({ path }) => !isWithin(PLANS, path))
  const asChecksLeftIt = ({ path }: Change) => byChecks.get(path) === timeOf(path)
  function noteAlive(): void {
    if (existsSync(aliveFile)) utimesSync(aliveFile, new Date(), new Date())
    else writeWhole(aliveFile, '')
  }
  /** By the file system's clock, which is coarser than the process's. */
  function now(): number {
    noteAlive()
    return lastAlive()
  }
  const lastAlive = () => statSync(aliveFile, { throwIfNoEntry: false })?.ctimeMs ?? 0

  /** The changes outside the plans' folder, less those that setup and the checks made. */
  const uncommitted = (status: Status) => pathsOf(outsidePlans(status).filter((change) => !asChecksLeftIt(change)))

  const changedSince = (status: Status, time: number) =>
    uncommitted(status).filter((path) => changedAt(join(repository.root, path)) >= time)

  function requireClean(status: Status): void {
    const paths = uncommitted(status)
    if (paths.length) {
      throw new UsageError(
        `${repository.root} has uncommitted changes: ${nameSome(paths)}. Commit or stash them first.`,
      )
    }
    const present = new Set(pathsOf(status.changes))
    for (const path of byChecks.keys()) if (!present.has(path)) byChecks.delete(path)
    save()
  }

  /** Notes the time all through `work`, so that after a kill a later change is known to be a person's. */
  async function whileAlive<T>(work: () => Promise<T>): Promise<T> {
    noteAlive()
    const heartbeat = setInterval(noteAlive, HEARTBEAT_MS)
    try {
      return await work()
    } finally {
      clearInterval(heartbeat)
      noteAlive()
    }
  }

  /** The changes outside the scope. Other plans may lie uncommitted, so their files count only if they changed after `since`. */
  function strays(status: Status, committed: string[], inScope: InScope, since = Number.POSITIVE_INFINITY): string[] {
    const paths = new Set([...committed, ...pathsOf(status.changes).filter((path) => !byChecks.has(path))])
    const counts = (path: string) => !isWithin(PLANS, path) || changedAt(join(repository.root, path)) > since
    return [...paths].filter((path) => !inScope(path) && !folder.holds(path) && counts(path))
  }

  /** An executor may run the checks itself. But once it has changed such a file inside the scope, that is its work. */
  function afterExecutor(inScope: InScope): void {
    const changed = [...byChecks].filter(([path, time]) => time !== timeOf(path))
    for (const [path] of changed) {
      if (inScope(path)) byChecks.delete(path)
      else byChecks.set(path, timeOf(path))
    }
    if (changed.length) save()
  }

  /** Notes that these files, as they are now, are no part of the work. */
  function leaveOut(paths: string[]): void {
    for (const path of paths) byChecks.set(path, timeOf(path))
    if (paths.length) save()
  }

  /** `before` lists what had changed before the checks. A tracked file in the scope that a formatter rewrote is work. */
  function afterChecks(before: string[], after: Status, inScope: InScope): void {
    const earlier = new Set(before)
    const theirs = outsidePlans(after).filter(
      ({ path, tracked }) => byChecks.has(path) || (!earlier.has(path) && !(tracked && inScope(path))),
    )
    leaveOut(pathsOf(theirs))
  }

  return {
    aliveFile,
    now,
    lastAlive,
    whileAlive,
    uncommitted,
    requireClean,
    strays,
    afterExecutor,
    afterChecks,
    leaveOut,
    changedSince,
    /** The uncommitted changes that were made while no run of this plan was alive. */
    byPeople: (status: Status) =>
      uncommitted(status).filter((path) => changedAt(join(repository.root, path)) > lastAlive()),
  }
}
