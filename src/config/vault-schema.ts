import { z } from 'zod'
import { duration, lowerCased, section, url } from './values.ts'

export const vault = section({
  url: url.describe("Vault's address."),
  secret: z
    .string()
    .regex(/^[^/]+\/.+/, 'write mount/path, such as secret/issue-triage')
    .default('secret/issue-triage')
    .describe('The KV v2 secret, as `mount/path`. Both parts may hold slashes.'),
  auth: lowerCased(z.enum(['token', 'approle', 'kubernetes']))
    .prefault('token')
    .describe('How to log in.'),
  authMount: z.string().min(1).optional().describe("Where the login method is mounted. Default: the method's name."),
  role: z.string().min(1).optional().describe('The Vault role, for `kubernetes`.'),
  jwtFile: z
    .string()
    .default('/var/run/secrets/kubernetes.io/serviceaccount/token')
    .describe("The pod's service-account token, for `kubernetes`."),
  namespace: z.string().min(1).optional().describe('The Vault Enterprise namespace.'),
  refresh: duration('5m').describe('How often the secret is read again.'),
})
