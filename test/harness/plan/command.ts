import { onTestFinished, vi } from 'vitest'
import { scratch } from '../run/rig.ts'

/** Calls a command's entry point in this process, which costs far less than starting the program. */
export async function inProcess(run, argument, options, { config, model }) {
  const file = scratch().write("Ann's config.yaml", JSON.stringify({ ...config, model: { baseUrl: model?.url } }))
  vi.stubEnv('OPENAI_API_KEY', model?.key)
  onTestFinished(() => vi.unstubAllEnvs())
  const log = vi.spyOn(console, 'log').mockImplementation(() => {})
  try {
    const exitCode = await run(argument, { config: file, ...options })
    return { exitCode, stdout: log.mock.calls.join('\n') }
  } finally {
    log.mockRestore()
  }
}
