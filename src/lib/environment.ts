/** What a program needs to start and find its own settings. Secrets are not among them. */
const BASIC_VARIABLES = ['PATH', 'HOME', 'USER', 'LOGNAME', 'SHELL', 'LANG', 'LC_ALL', 'TZ', 'TMPDIR']

export function minimalEnv(env: NodeJS.ProcessEnv, named: string[] = []): NodeJS.ProcessEnv {
  return Object.fromEntries([...BASIC_VARIABLES, ...named].flatMap((name) => (name in env ? [[name, env[name]]] : [])))
}

export function envWhere(env: NodeJS.ProcessEnv, keep: (name: string, value: string) => boolean): NodeJS.ProcessEnv {
  return Object.fromEntries(Object.entries(env).filter(([name, value]) => value !== undefined && keep(name, value)))
}
