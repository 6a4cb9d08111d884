export const DEFAULT_CONFIG_FILE = 'config/issue-triage.yaml'
