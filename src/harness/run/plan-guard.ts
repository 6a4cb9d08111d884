import { existsSync, lstatSync, mkdirSync, readFileSync, renameSync, rmSync } from 'node:fs'
import { dirname, join, parse, relative } from 'node:path'
import { z } from 'zod'
import { decodeText } from '../../lib/files.ts'
import { FILES, freeName, type PlanFolder, writeWhole } from '../plan/folder.ts'
import { readJson } from '../plan/json-file.ts'
import { changedAt, type Tree } from './tree.ts'

/** File name to content in base64, or null if there is no such file. */
const snapshotSchema = z.record(z.string(), z.string().nullable())
type Snapshot = z.output<typeof snapshotSchema>

export interface Reclaimed {
  /** The text of `PLAN.md` as it was found, if it had changed. */
  plan: string
  /** Where the changed files are kept, in case a person wrote them. */
  copies: string[]
}

/** Keeps an executor from ticking tasks, deciding, widening the scope or changing the checks. */
export function guardOf(folder: PlanFolder, tree: Tree, redact: (text: string) => string) {
  const saved = join(dirname(tree.aliveFile), 'before-task.json')
  // Always the active folder, even if the executor has moved it.
  const pathOf = (name = '') => join(folder.root, folder.active, name)
  const contentOf = (name: string) =>
    lstatSync(pathOf(name), { throwIfNoEntry: false })?.isFile() ? readFileSync(pathOf(name), 'base64') : null

  /** Call before the executor starts, and call the result once it has ended. */
  function watch(): () => Reclaimed {
    const snapshot = Object.fromEntries(Object.values(FILES).map((name) => [name, contentOf(name)]))
    writeWhole(saved, JSON.stringify(snapshot))
    const completed = join(folder.root, folder.completed)
    const isNameFree = !existsSync(completed)
    return () => {
      // An agent that follows the plan's rule for working by hand moves the folder, with any notes of a person's.
      if (isNameFree && folder.isCompleted()) {
        mkdirSync(dirname(pathOf()), { recursive: true })
        renameSync(completed, pathOf())
      }
      return restore(snapshot, () => true)
    }
  }

  /** After a kill. A file that was saved since then is a person's, and stays. */
  function recover(): Reclaimed {
    const lastAlive = tree.lastAlive()
    const snapshot = existsSync(saved) ? readJson(saved, snapshotSchema) : {}
    return restore(snapshot, (name) => changedAt(pathOf(name)) <= lastAlive)
  }

  function restore(snapshot: Snapshot, isExecutors: (name: string) => boolean): Reclaimed {
    const reclaimed: Reclaimed = { plan: '', copies: [] }
    for (const [name, before] of Object.entries(snapshot)) {
      const found = contentOf(name)
      if (found === before || !isExecutors(name)) continue
      if (found !== null) setAside(reclaimed, name, Buffer.from(found, 'base64'))
      if (found === null || before === null) rmSync(pathOf(name), { recursive: true, force: true })
      if (before !== null) writeWhole(pathOf(name), Buffer.from(before, 'base64'))
    }
    rmSync(saved, { force: true })
    return reclaimed
  }

  /** The copy is committed with the plan, so it keeps no secret. */
  function setAside(reclaimed: Reclaimed, file: string, content: Buffer): void {
    const text = decodeText(content)
    const safe = redact(text)
    const { name, ext } = parse(file)
    const copy = freeName((count) => pathOf(`set-aside/${name}.${count}${ext}`))
    writeWhole(copy, safe === text ? content : safe)
    reclaimed.copies.push(relative(pathOf(), copy))
    if (file === FILES.plan) reclaimed.plan = safe
  }

  return { watch, recover }
}
