const MOST_ENTRIES = 300

/** A listing of files that fits a prompt: past some depth, a folder and its count stand for what it holds. */
export function outlineOf(files: string[]): string {
  if (files.length <= MOST_ENTRIES) return files.join('\n') || '(no files)'
  let entries = entriesAt(files, 1)
  for (let depth = 2; ; depth++) {
    const deeper = entriesAt(files, depth)
    if (deeper.length > MOST_ENTRIES) break
    entries = deeper
  }
  const more = entries.length - MOST_ENTRIES
  return [...entries.slice(0, MOST_ENTRIES), ...(more > 0 ? [`(and ${more} more)`] : [])].join('\n')
}

function entriesAt(files: string[], depth: number): string[] {
  const counts = new Map<string, number>()
  for (const file of files) {
    const parts = file.split('/')
    const entry = parts.length > depth ? `${parts.slice(0, depth).join('/')}/` : file
    counts.set(entry, (counts.get(entry) ?? 0) + 1)
  }
  return [...counts].map(([entry, count]) => (entry.endsWith('/') ? `${entry} (${count} files)` : entry))
}
