import { z } from 'zod'
import { repository } from './repository-schema.ts'
import { lowerCased, mapOf, oneOrMore, person, section } from './values.ts'

/** YAML reads a value such as 2027 as a number. */
const fieldValue = z.preprocess(
  (value) => (typeof value === 'number' ? String(value) : value),
  z.string().trim().min(1),
)

export const project = section({
  triage: lowerCased(z.enum(['assigned-to-agent', 'all', 'off']))
    .prefault('assigned-to-agent')
    .describe('Which unresolved issues are triaged.'),
  lead: person.optional().describe("Who hears of blocked issues. Default: the project's owner in YouTrack."),
  notes: z.string().optional().describe('A glossary or conventions, shown to the model with each issue.'),
  notesFile: z.string().optional().describe('A file with more such notes.'),
  repository: oneOrMore(repository),
  when: mapOf(z.string().min(1), oneOrMore(fieldValue), String).describe(
    'Triage only the issues whose fields each have one of these values, such as `{ Type: [Feature, Bug] }`.',
  ),
  states: section({
    ready: fieldValue.optional().describe('The state for an issue that has become ready.'),
    working: fieldValue.optional().describe('The state for an issue that an agent has started on.'),
    review: fieldValue.optional().describe('The state for an issue whose work is finished.'),
  }),
})
