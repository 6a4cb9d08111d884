import { join } from 'node:path'
import { z } from 'zod'
import type { Repository } from '../../git/repository.ts'
import type { Model } from '../../model/client.ts'
import type { Prompt } from '../../model/prompt.ts'
import { renderPrompt } from '../../model/prompt-file.ts'
import { ask } from '../plan/ask.ts'
import { optionsText } from '../plan/decisions.ts'
import { isWithin, PLANS } from '../plan/folder.ts'
import { outlineOf } from '../plan/outline.ts'
import type { Assignment, Attempt, Executor } from './executor.ts'
import { safePath, statOf, textOf, writeFile } from './model-files.ts'
import { plain } from './process.ts'
import { scopeOf } from './scope.ts'

const MOST_CALLS = 5
/** Room that is kept for saying which files were left out. */
const NOTES_TOKENS = 500
/** A scope this small is shown whole, which saves the call that asks for it. */
const SMALL_SCOPE = { files: 30, bytes: 24_000 }

const filesReply = z.object({
  read: z.array(z.string()),
  files: z.array(z.object({ path: z.string(), content: z.string().nullable() })),
  result: z.string(),
  decision: z.object({ question: z.string(), options: z.array(z.string()) }).nullable(),
})
type Reply = z.output<typeof filesReply>

interface Tools {
  model: Model
  repository: Repository
  redact: (text: string) => string
}

/** The configured model, which asks for the files that it needs and returns the ones that it changes. */
export const llmExecutor =
  (tools: Tools): Executor =>
  async (assignment) => {
    const { timeoutMs } = assignment.process
    const deadline = AbortSignal.timeout(timeoutMs)
    return converse(tools, assignment, deadline).catch((error) => {
      if (!deadline.aborted) throw error
      return { output: '', blocker: `The executor outlasted its timeout of ${timeoutMs / 1000} s.` }
    })
  }

async function converse(tools: Tools, { prompt, plan }: Assignment, deadline: AbortSignal): Promise<Attempt> {
  const { root } = tools.repository
  const inScope = scopeOf(plan)
  const view = await viewOf(tools, prompt)
  await view.show(ifSmall(root, view.files.filter(inScope)))
  for (let call = 1; call <= MOST_CALLS; call++) {
    const reply = await ask(tools.model, view.prompt(call === MOST_CALLS), deadline)
    const output = plain(reply.result)
    const raised = reply.decision && { question: reply.decision.question, options: optionsText(reply.decision.options) }
    if (raised?.question.trim()) return { output, questions: [raised] }
    const writes = reply.files.map(({ path, content }) => ({ given: path, path: safePath(root, path) ?? '', content }))
    const unseen = writes
      .map(({ path }) => path)
      .filter((path) => path && statOf(join(root, path)) && !view.isShown(path))
    const wanted = [...reply.read, ...unseen.filter(inScope)].filter((path) => !view.isAnswered(path))
    if (wanted.length || (reply.read.length && !writes.length)) {
      await view.show(wanted)
      continue
    }
    const clashes = (path: string) => writes.some((other) => other.path.startsWith(`${path}/`))
    const refused = writes.filter(({ path }) => !path || !inScope(path) || unseen.includes(path) || clashes(path))
    if (refused.length === 0) for (const { path, content } of writes) writeFile(root, path, content)
    return { output, refused: refused.map(({ given }) => plain(given)) }
  }
  return {
    output: '',
    blocker: `The model asked for files ${MOST_CALLS} times, and wrote none. Make the task smaller.`,
  }
}

function ifSmall(root: string, files: string[]): string[] {
  if (files.length > SMALL_SCOPE.files) return []
  const bytes = files.reduce((sum, path) => sum + Buffer.byteLength(textOf(root, path) ?? ''), 0)
  return bytes <= SMALL_SCOPE.bytes ? files : []
}

/** What the model has been shown. A file goes in whole or not at all, and one that git ignores, such as .env, never. */
async function viewOf({ model, repository, redact }: Tools, task: string) {
  const files = (await repository.files()).filter((path) => !isWithin(PLANS, path))
  const outline = outlineOf(files)
  const shown = new Map<string, string>()
  const notes = new Map<string, string>()
  const tidy = (path: string) => path.replace(/^\.\/|\/$/g, '')

  const prompt = (isLastRound = true): Prompt<Reply> => {
    const values = {
      task,
      outline,
      isLastRound,
      shown: [...shown].map(([path, content]) => ({ path, content })),
      unshown: [...notes].map(([path, note]) => ({ path, note })),
    }
    const content = [renderPrompt('llm-executor-files', values)]
    return { name: 'files', system: renderPrompt('llm-executor'), content, schema: filesReply }
  }

  async function add(path: string): Promise<string | undefined> {
    const inside = files.filter((file) => isWithin(path, file))
    if (!inside.length) return 'no such file.'
    if (!inside.includes(path))
      return `a folder, which holds:\n${outlineOf(inside.map((file) => file.slice(path.length + 1)))}`
    const text = textOf(repository.root, path)
    // A secret would be blanked on the way out, and the file would come back without it.
    if (text === undefined || redact(text) !== text) return 'cannot be shown or changed.'
    shown.set(path, text)
    if (await model.fits(prompt(), NOTES_TOKENS)) return undefined
    shown.delete(path)
    return 'does not fit the token limit, so it cannot be shown or changed.'
  }

  async function show(paths: string[]): Promise<void> {
    for (const path of new Set(paths.map(tidy))) {
      const note = await add(path)
      if (note) notes.set(path, note)
    }
  }

  const isShown = (path: string) => shown.has(tidy(path))
  return { files, prompt, show, isShown, isAnswered: (path: string) => isShown(path) || notes.has(tidy(path)) }
}
