import { DEFAULT_CONFIG_FILE } from '../config/default-file.ts'
import { STATUS_TAGS } from '../youtrack/tags.ts'
import type { Setup } from './config-text.ts'
import { oneLine } from './finding.ts'

/** `unset` names the secrets that the service needs and does not have yet. */
export function nextSteps(file: string, { triaged, repositories }: Setup, bot: string, unset: string[]): string {
  const quoted = /^[\w./-]+$/.test(file) ? file : `'${file.replaceAll("'", "'\\''")}'`
  const command = (name: string) =>
    `\`issue-triage ${name}${file === DEFAULT_CONFIG_FILE ? '' : ` --config ${quoted}`}\``
  const keys = triaged.map(({ key }) => key).join(', ')
  const readsOverHttp = [...repositories.values()].flat().some((url) => /^https?:/i.test(url))
  const steps = [
    ["In the config, fill in each member's role."],
    unset.length > 0 && [
      `Set ${unset.join(' and ')} in the environment or in Vault.`,
      '`openssl rand -hex 32` makes a good token. ADMIN_TOKEN opens the dashboard, and ALERT_URL gets the alerts.',
    ],
    readsOverHttp && ['For a private repository, set GIT_TOKEN to a token that may read it.'],
    [`In YouTrack, check that ${bot} is in the team of ${keys}, so that issues can be assigned to it.`],
    [
      'In YouTrack, create these tags if they are missing. Let the team see them, and the bot add them:',
      STATUS_TAGS.map((name) => `"${name}"`).join(', '),
    ],
    [
      `Run \`issue-triage pack-app\`, upload the zip, and attach the app to ${keys}.`,
      "In its settings, give the service's URL and WEBHOOK_TOKEN.",
      `Set Bot login to ${bot}, but leave it empty if an agent works under the bot's account.`,
    ],
    [`Run ${command('doctor')}, which tests the set-up.`],
    [`Run ${command("scan --query '#Unresolved' --limit 20")} to see what the bot would ask. It writes nothing.`],
    [`Run ${command('serve')}, and assign an issue to ${bot}.`],
  ]
  return steps
    .filter((lines) => lines !== false)
    .map((lines, at) => `  ${at + 1}. ${lines.map(oneLine).join('\n     ')}`)
    .join('\n')
}
