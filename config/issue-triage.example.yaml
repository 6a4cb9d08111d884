# yaml-language-server: $schema=./issue-triage.schema.json
# Copy this to issue-triage.yaml, or run `issue-triage init`. docs/configuration.md lists every key.
# The values are the defaults, except for the address, people, agents and projects.
# Secrets never stand here: YOUTRACK_TOKEN, OPENAI_API_KEY, WEBHOOK_TOKEN, ADMIN_TOKEN, GIT_TOKEN, ALERT_URL and
# DATABASE_URL come from the environment, from <NAME>_FILE, or from Vault.

server:
  host: 127.0.0.1 # 0.0.0.0 if YouTrack calls from another machine, with no proxy in front
  port: 8080

dataDir: ./data # relative to this file; unused with DATABASE_URL

youtrack:
  url: https://tracker.example.com/youtrack
  assigneeField: Assignee
  stateField: State # the field that a project's `states` moves

model: # docs/models.md has an example for each provider
  provider: openai
  name: gpt-6-luna
  timeout: 120s
  # maxInputTokens: 60000 # a longer issue fails with an alert, and is never cut
  # price: { input: 0.10, cached: 0.01, output: 0.50 } # USD per million tokens; needed for a model that is not known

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
    base: main # without this, the remote's default branch
    setup: [npm ci] # runs in each new worktree; without this, the install that the lock file calls for
    verify: [npm test] # must pass on a clean checkout of the finished branch
    checks: { e2e: npm run e2e } # further checks, which a plan may pick by name
    deliver: ['git push -u origin "$BRANCH"'] # runs once the work is verified; without this, nothing is pushed
    parallel: 1 # issues at once
    approvePlan: false # true asks the lead before the work starts

# A project that is not listed gets the defaults.
projects:
  DEMO:
    triage: assigned-to-agent # or all, or off
    lead: olga # hears of blocked issues; without this, the project's owner does
    notes: An invoice is "closed" once it is paid in full.
    repository: # the code that the bot reads before it asks; may be a list
      url: https://git.example.com/shop.git # or a path; the secret GIT_TOKEN logs in over HTTPS
      branch: main # without this, the repository's own
      exclude: [] # globs of files that are never read
      tokens: 8000 # of code in the first request
      refresh: 5m
    when: { State: [Ready for dev], Type: [Feature, Bug] } # without this, any state and type
    states: { ready: Ready for agent, working: In Progress, review: To Verify } # without this, no state is moved

questions:
  minRisk: 25 # lower asks more
  assumeFrom: 10 # from this risk up to minRisk, a point is stated as an assumption
  max: 5 # on one issue
  perPerson: 5 # open questions that a bulk edit of old issues may put to one person

timing:
  sweep: 5m # finds changes whose webhook was lost
  remindAfter: 2d

# vault:
#   url: https://vault.example.com
#   secret: secret/issue-triage
#   auth: token # or approle, or kubernetes
