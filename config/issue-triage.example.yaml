# yaml-language-server: $schema=./issue-triage.schema.json
# Copy this to issue-triage.yaml, or run `issue-triage init`. docs/configuration.md lists every key.
# The values are the defaults, except for the address, people, agents and projects.
# Secrets never stand here: YOUTRACK_TOKEN, OPENAI_API_KEY, WEBHOOK_TOKEN, ADMIN_TOKEN, ALERT_URL and DATABASE_URL
# come from the environment, from <NAME>_FILE, or from Vault.

server:
  host: 127.0.0.1 # 0.0.0.0 if YouTrack calls from another machine, with no proxy in front
  port: 8080

dataDir: ./data # relative to this file; unused with DATABASE_URL

youtrack:
  url: https://tracker.example.com/youtrack
  assigneeField: Assignee

model: # docs/models.md has an example for each provider
  provider: openai
  name: gpt-6-luna
  timeout: 120s
  # maxInputTokens: 60000 # a longer issue fails with an alert, and is never cut
  # price: { input: 0.10, cached: 0.01, output: 0.50 } # USD per million tokens; set it for a model that is not known

budget:
  dailyUsd: 5

language: en # for people without one of their own

# Who may be asked, and may give the bot commands. The model picks whom to ask by role.
members:
  olga: { role: product owner, language: ru }
  pedro: { role: accountant, language: es }

ignoreAuthors: [ci-bot] # other bots, whose comments do not count

# Coding agents that take ready issues. Feasibility is judged against their skills.
agents:
  coder:
    skills: TypeScript services
    login: coder-bot # without this, it shares the bot's account
    projects: [DEMO]
    command: [codex, exec, --sandbox, workspace-write, "-"] # without this, the model writes the files
    env: [CODEX_API_KEY]
    verify: [npm test]

# A project that is not listed gets the defaults.
projects:
  DEMO:
    triage: assigned-to-agent # or all, or off
    lead: olga # hears of blocked issues; without this, the project's owner does
    notes: An invoice is "closed" once it is paid in full.

questions:
  minRisk: 20 # lower asks more
  max: 5

timing:
  sweep: 5m # finds changes whose webhook was lost
  remindAfter: 2d

# vault:
#   url: https://vault.example.com
#   secret: secret/issue-triage
#   auth: token # or approle, or kubernetes
