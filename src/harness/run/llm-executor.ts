import { join } from 'node:path'
import { z } from 'zod'
import type { Model } from '../../model/client.ts'
import type { Prompt } from '../../model/prompt.ts'
import { renderPrompt } from '../../model/prompt-file.ts'
import { ask } from '../plan/ask.ts'
import { optionsText } from '../plan/decisions.ts'
import type { Assignment, Attempt, Executor } from './executor.ts'
import { type FileView, openFileView, type Shown, type ViewTools } from './file-view.ts'
import { safePath, statOf, writeFile } from './model-files.ts'
import { plain } from './process.ts'
import { scopeOf } from './scope.ts'

const MOST_CALLS = 5
/** Room that is kept for saying which files were left out. */
const NOTES_TOKENS = 500

const filesReply = z.object({
  read: z.array(z.string()),
  files: z.array(z.object({ path: z.string(), content: z.string().nullable() })),
  result: z.string(),
  decision: z.object({ question: z.string(), options: z.array(z.string()) }).nullable(),
})
type Reply = z.output<typeof filesReply>

interface Tools extends ViewTools {
  model: Model
}

interface Write {
  path: string
  /** Null deletes the file. */
  content: string | null
}

/** The configured model, which asks for the files that it needs and returns the ones that it changes. */
export const llmExecutor =
  (tools: Tools): Executor =>
  async (assignment) => {
    const { timeoutMs, signal: stop } = assignment.process
    const deadline = AbortSignal.timeout(timeoutMs)
    return askForFiles(tools, assignment, stop ? AbortSignal.any([deadline, stop]) : deadline).catch((error) => {
      stop?.throwIfAborted()
      if (!deadline.aborted) throw error
      return { output: '', blocker: `The executor outlasted its timeout of ${timeoutMs / 1000} s.` }
    })
  }

const filesPrompt = (task: string, shown: Shown, isLastCall: boolean): Prompt<Reply> => ({
  name: 'files',
  system: renderPrompt('llm-executor'),
  content: [renderPrompt('llm-executor-files', { task, ...shown, isLastCall })],
  schema: filesReply,
})

async function askForFiles(tools: Tools, { prompt, plan }: Assignment, signal: AbortSignal): Promise<Attempt> {
  const { model } = tools
  const { root } = tools.repository
  const inScope = scopeOf(plan)
  const view = await openFileView(tools, (shown) => model.fits(filesPrompt(prompt, shown, true), NOTES_TOKENS))
  const task = plan.tasks.find(({ done }) => !done)
  await view.showMatches({ title: task?.title ?? plan.title, text: prompt }, inScope)

  for (let call = 1; call <= MOST_CALLS; call++) {
    const reply = await ask(model, filesPrompt(prompt, view.shown(), call === MOST_CALLS), signal)
    const output = plain(reply.result)
    if (reply.decision?.question.trim()) {
      const { question, options } = reply.decision
      return { output, questions: [{ question, options: optionsText(options) }] }
    }

    const paths = reply.files.map(({ path }) => safePath(root, path))
    const isUnseen = (path: string) => statOf(join(root, path)) !== undefined && !view.isShown(path)
    const unseen = paths.filter((path) => path !== undefined).filter((path) => inScope(path) && isUnseen(path))
    const wanted = [...reply.read, ...unseen].filter((item) => item.trim() && !view.isAnswered(item))
    if (wanted.length || (reply.read.length && !reply.files.length)) {
      await view.show(wanted)
      continue
    }

    const isAlsoFolder = (path: string) => paths.some((other) => other?.startsWith(`${path}/`))
    const mayWrite = (path?: string) => path !== undefined && inScope(path) && !isUnseen(path) && !isAlsoFolder(path)
    const refused = reply.files.filter((_, at) => !mayWrite(paths[at])).map(({ path }) => plain(path))
    if (refused.length) return { output, refused }

    const writes = withSecrets(
      view,
      reply.files.map(({ content }, at) => ({ path: paths[at] as string, content })),
    )
    if (!writes) continue
    for (const { path, content } of writes) writeFile(root, path, content)
    return { output }
  }
  const blocker = `The model was asked ${MOST_CALLS} times for files, and wrote none. Make the task smaller.`
  return { output: '', blocker }
}

/** The writes with their masked secrets put back, or nothing if any file would lose one. */
function withSecrets(view: FileView, writes: Write[]): Write[] | undefined {
  const restored: Write[] = []
  for (const { path, content } of writes) {
    const whole = content === null ? null : view.withSecrets(path, content)
    if (whole === undefined) return undefined
    restored.push({ path, content: whole })
  }
  return restored
}
