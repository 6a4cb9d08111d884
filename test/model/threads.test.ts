import { once } from 'node:events'
import { Worker } from 'node:worker_threads'
import { expect, onTestFinished, test } from 'vitest'

const built = (file) => JSON.stringify(new URL(`../../dist/model/${file}`, import.meta.url))

test('the language check and the token count work from a worker thread, where the jobs run', async () => {
  const script = `
    import { parentPort } from 'node:worker_threads'
    import { isWrongLanguage } from ${built('language.js')}
    import { countTokens } from ${built('tokens.js')}
    const text = 'Which of the rows should the export contain?'
    parentPort.postMessage(await Promise.all([isWrongLanguage(text, 'ru'), countTokens([text], 1000)]))`
  const worker = new Worker(new URL(`data:text/javascript,${encodeURIComponent(script)}`))
  onTestFinished(() => worker.terminate())
  // Nine tokens of text, and fifty of framing.
  expect(await once(worker, 'message')).toEqual([[true, 59]])
})
