// What `init` and `doctor` read from YouTrack beyond what triage does. A key that permissions hide is absent.
import { z } from 'zod'
import type { Http } from '../youtrack/http.ts'
import { segment } from '../youtrack/ids.ts'
import { TAG_FIELDS, Tag, USER_FIELDS } from '../youtrack/schemas.ts'
import { Named, Transition } from '../youtrack/state-field.ts'
import { loginsIn, type ProjectField, readProjectFields } from './project-fields.ts'

const SAMPLE_ROWS = 100

const Account = z.object({ login: z.string().nullish() }).nullish()
const listOf = <Row extends z.ZodType>(row: Row) => z.array(row).nullish()

const SampleField = z
  .object({
    name: z.string().nullish(),
    value: z.unknown().optional(),
    possibleEvents: listOf(Transition),
    projectCustomField: z.object({ isPublic: z.boolean().nullish() }).nullish(),
  })
  .transform(({ name, value, possibleEvents, projectCustomField }) => ({
    name: name ?? '',
    logins: loginsIn(value),
    valueName: Named.safeParse(value).data?.name,
    /** Only a state machine has these. */
    transitions: possibleEvents,
    isPublic: projectCustomField?.isPublic,
  }))

const SAMPLE_FIELDS = `id,idReadable,updated,project(shortName),reporter(login),customFields(name,value(login,name),possibleEvents(id,presentation),projectCustomField(isPublic)),tags(${TAG_FIELDS})`
const Sample = z
  .object({
    id: z.string(),
    idReadable: z.string(),
    updated: z.number(),
    project: z.object({ shortName: z.string() }),
    reporter: Account,
    customFields: listOf(SampleField),
    tags: listOf(Tag),
  })
  .transform(({ id, idReadable, updated, project, reporter, customFields, tags }) => ({
    id,
    key: idReadable,
    updated,
    project: project.shortName,
    reporter: reporter?.login,
    fields: customFields ?? [],
    tags: tags ?? [],
  }))

/** Unlike triage's own reading of a user, this tells a hidden key from a false one. */
const User = z.object({
  id: z.string(),
  login: z.string().default(''),
  fullName: z.string().nullish(),
  banned: z.boolean().nullish(),
  guest: z.boolean().nullish(),
})

const SHARING_FIELDS = 'permittedGroups(id),permittedUsers(id)'
/** Undefined when the bot may not see the setting. */
const isShared = z
  .object({ permittedGroups: listOf(z.unknown()), permittedUsers: listOf(z.unknown()) })
  .nullish()
  .transform((to) =>
    to?.permittedGroups ? to.permittedGroups.length + (to.permittedUsers?.length ?? 0) > 0 : undefined,
  )
const SharedTag = Tag.extend({ owner: Account, readSharingSettings: isShared, tagSharingSettings: isShared })

const Comment = z.object({
  id: z.string(),
  text: z.string().nullish(),
  textPreview: z.string().nullish(),
  author: Account,
})

/** Releases differ in where they put the permission's key. */
const Grant = z
  .object({
    id: z.string().nullish(),
    permission: z.object({ key: z.string().nullish() }).nullish(),
    global: z.boolean().nullish(),
    projects: listOf(z.object({ shortName: z.string().nullish() })),
  })
  .transform(({ id, permission, global, projects }) => ({
    key: permission?.key ?? id,
    holdsIn: (project: string) => global || projects?.some(({ shortName }) => shortName === project),
  }))

export type Sample = z.output<typeof Sample>
export type Grant = z.output<typeof Grant>
export type SharedTag = z.output<typeof SharedTag>
export type Survey = ReturnType<typeof createSurvey>

export interface ProjectSurvey {
  key: string
  /** Its latest issues. */
  issues: Sample[]
  fields: ProjectField[]
}

export function createSurvey(http: Http) {
  /** The first page of a search. */
  const sample = (query: string) =>
    http.call('GET', 'issues', z.array(Sample), { query, fields: SAMPLE_FIELDS, $top: SAMPLE_ROWS })

  /** A query that YouTrack cannot parse matches everything, so each hit is checked. */
  const sampleOf = async (project: string) =>
    (await sample(`project: {${project}}`)).filter((hit) => hit.project === project)

  return {
    sample,
    sampleOf,
    async project(key: string): Promise<ProjectSurvey> {
      const issues = await sampleOf(key)
      return { key, issues, fields: await readProjectFields(http, key, issues[0]?.id) }
    },
    users: () => http.all('users', z.array(User), { fields: USER_FIELDS }),
    user: (login: string) => http.call('GET', `users/${encodeURIComponent(login)}`, User, { fields: USER_FIELDS }),
    tags: () =>
      http.all('tags', z.array(SharedTag), {
        query: 'triage',
        fields: `${TAG_FIELDS},owner(login),readSharingSettings(${SHARING_FIELDS}),tagSharingSettings(${SHARING_FIELDS})`,
      }),
    comments: (issueId: string) =>
      http.all(`issues/${segment(issueId)}/comments`, z.array(Comment), {
        fields: 'id,text,textPreview,author(login)',
      }),
    /** The route is not in the OpenAPI file, but JetBrains' own apps use it. */
    grants: () =>
      http.call('GET', 'permissions/cache', z.array(Grant), {
        fields: 'id,global,permission(key),projects(shortName)',
      }),
  }
}

export const fieldNamed = ({ fields }: Sample, name: string) =>
  fields.find((field) => field.name.toLowerCase() === name.toLowerCase())
