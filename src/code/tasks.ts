// What the search thread does. Its calls come one at a time, so an index serves one commit at a time.
import { maskSecrets } from '../lib/secret-scan.ts'
import { sourceText } from './file-kinds.ts'
import { answerLook, type LookTarget } from './look.ts'
import { buildOverview } from './overview.ts'
import { openSnapshot, type SnapshotKey } from './snapshot.ts'
import type { CodeQuery } from './types.ts'

/** Throws if the commit is past the limits. */
export async function checkSize(key: SnapshotKey): Promise<void> {
  await openSnapshot(key)
}

export async function overview(input: { key: SnapshotKey; query: CodeQuery; tokens: number; heading: string }) {
  return buildOverview(await openSnapshot(input.key), input)
}

export async function read({ key, path }: { key: SnapshotKey; path: string }): Promise<string | undefined> {
  const snapshot = await openSnapshot(key)
  const file = snapshot.files.get(path)
  const [, content] = (file && (await snapshot.read([file]))[0]) ?? []
  const text = content && sourceText(content)
  return text && maskSecrets(text)
}

type Repository = Omit<LookTarget, 'snapshot'> & { key: SnapshotKey }

export async function look(input: { items: string[]; repositories: Repository[]; query: CodeQuery | undefined }) {
  const targets = input.repositories.map(async ({ key, ...rest }) => ({ ...rest, snapshot: await openSnapshot(key) }))
  return answerLook(input.items, await Promise.all(targets), input.query)
}
