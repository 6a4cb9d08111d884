const RELATES = { id: '7-0', name: 'Relates', sourceToTarget: 'relates to', targetToSource: '' }
const DEPEND = { id: '7-1', name: 'Depend', sourceToTarget: 'is required for', targetToSource: 'depends on' }
const DUPLICATE = { id: '7-2', name: 'Duplicate', sourceToTarget: 'is duplicated by', targetToSource: 'duplicates' }
const SUBTASK = { id: '7-3', name: 'Subtask', sourceToTarget: 'parent for', targetToSource: 'subtask of' }

/** YouTrack's stock links, by the phrase that people see. `opposite` is the phrase on the other issue. */
export const LINKS = {
  'relates to': { type: RELATES, direction: 'BOTH', opposite: 'relates to' },
  'is required for': { type: DEPEND, direction: 'OUTWARD', opposite: 'depends on' },
  'depends on': { type: DEPEND, direction: 'INWARD', opposite: 'is required for' },
  'is duplicated by': { type: DUPLICATE, direction: 'OUTWARD', opposite: 'duplicates' },
  duplicates: { type: DUPLICATE, direction: 'INWARD', opposite: 'is duplicated by' },
  'parent for': { type: SUBTASK, direction: 'OUTWARD', opposite: 'subtask of' },
  'subtask of': { type: SUBTASK, direction: 'INWARD', opposite: 'parent for' },
} as const

export type LinkPhrase = keyof typeof LINKS
export const LINK_PHRASES = Object.keys(LINKS) as LinkPhrase[]
