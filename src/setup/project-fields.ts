import { z } from 'zod'
import type { Http } from '../youtrack/http.ts'
import { segment } from '../youtrack/ids.ts'
import { NAME_FIELDS, Named } from '../youtrack/state-field.ts'
import { remedyIn } from './finding.ts'

const WithLogin = z.object({ login: z.string() })
/** A field's value may be one user, several, or something else altogether. */
export const loginsIn = (value: unknown): string[] =>
  [value].flat().flatMap((user) => WithLogin.safeParse(user).data?.login ?? [])

const FIELDS = `id,isPublic,field(${NAME_FIELDS},fieldType(id)),bundle(values(${NAME_FIELDS},isResolved),aggregatedUsers(login))`
const Value = Named.extend({ isResolved: z.boolean().nullish() })
const ProjectField = z
  .object({
    id: z.string(),
    isPublic: z.boolean().nullish(),
    field: Named.extend({ fieldType: z.object({ id: z.string().nullish() }).nullish() }).nullish(),
    bundle: z.object({ values: z.array(Value).nullish(), aggregatedUsers: z.unknown().optional() }).nullish(),
  })
  .transform(({ id, isPublic, field, bundle }) => {
    const logins = loginsIn(bundle?.aggregatedUsers)
    return {
      id,
      name: field?.name ?? id,
      localizedName: field?.localizedName,
      isPublic,
      isText: field?.fieldType?.id === 'text',
      /** Absent for a text, a number or a user, and where permissions hide the list. */
      values: bundle?.values,
      /** The logins that a user field takes, unless permissions hide them. */
      assignable: logins.length > 0 ? logins : undefined,
    }
  })
export type ProjectField = z.output<typeof ProjectField>

const IssueFields = z.object({ customFields: z.array(z.object({ projectCustomField: ProjectField.nullish() })) })

/** The project's own list may be refused or empty for a bot that is no administrator. An issue shows most of it too. */
export async function readProjectFields(http: Http, projectKey: string, issueId?: string): Promise<ProjectField[]> {
  const listed = await http
    .all(`admin/projects/${encodeURIComponent(projectKey)}/customFields`, z.array(ProjectField), { fields: FIELDS })
    .catch((error) => void remedyIn(error))
  if (listed?.length || !issueId) return listed ?? []
  const params = { fields: `customFields(projectCustomField(${FIELDS}))` }
  const { customFields } = await http.call('GET', `issues/${segment(issueId)}`, IssueFields, params)
  return customFields.flatMap(({ projectCustomField }) => projectCustomField ?? [])
}
